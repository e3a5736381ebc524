"""Finding personal data, in English and Korean, and masking it."""
