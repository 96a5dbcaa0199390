# `simloss run` does the sweeping itself, which is how it resumes. It reads only this.
params: null
