"""Known losses under noise, imbalance and few rows, and a new loss's place among them."""
