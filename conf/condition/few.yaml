# 100 training rows, and a validation part cut in proportion.
rows: 100
