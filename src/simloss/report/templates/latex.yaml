# How LaTeX spells a character. pandas and tabulate escape only ASCII, and pdflatex stops at most
# other characters.
{
  '&': '\&', '%': '\%', '$': '\$', '#': '\#', '_': '\_', '{': '\{', '}': '\}',
  '\': '\textbackslash{}', '~': '\textasciitilde{}', '^': '\textasciicircum{}',
  '<': '\textless{}', '>': '\textgreater{}', '|': '\textbar{}',
  # These mean something at the start of a table's row.
  '[': '{[}', ']': '{]}', '*': '{*}', '`': '{`}',

  †: '\dag{}', ‡: '\ddag{}', §: '\S{}', ¶: '\P{}', …: '\dots{}', –: '--', —: '---', "\u00a0": '~',
  ‘: '{`}', ’: "'", “: '{``}', ”: "''", '"': "''", ß: '\ss{}', ø: '\o{}', ł: '\l{}',

  ±: '$\pm$', ×: '$\times$', •: '$\bullet$', ·: '$\cdot$', −: '$-$', ²: '$^2$', ∞: '$\infty$',
  ≈: '$\approx$', ≃: '$\simeq$', ≠: '$\neq$', ≤: '$\leq$', ≥: '$\geq$', ℓ: '$\ell$', →: '$\to$',
  ↑: '$\uparrow$', ↓: '$\downarrow$', ▲: '$\bigtriangleup$', ▼: '$\bigtriangledown$',

  α: '$\alpha$', β: '$\beta$', γ: '$\gamma$', δ: '$\delta$', ε: '$\epsilon$', ζ: '$\zeta$',
  η: '$\eta$', θ: '$\theta$', ι: '$\iota$', κ: '$\kappa$', λ: '$\lambda$', μ: '$\mu$', ν: '$\nu$',
  ξ: '$\xi$', π: '$\pi$', ρ: '$\rho$', σ: '$\sigma$', τ: '$\tau$', υ: '$\upsilon$', φ: '$\phi$',
  χ: '$\chi$', ψ: '$\psi$', ω: '$\omega$', Γ: '$\Gamma$', Δ: '$\Delta$', Θ: '$\Theta$',
  Λ: '$\Lambda$', Ξ: '$\Xi$', Π: '$\Pi$', Σ: '$\Sigma$', Φ: '$\Phi$', Ψ: '$\Psi$', Ω: '$\Omega$',
}
