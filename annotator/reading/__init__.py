"""Documents as running text, and corrections made while reading."""
