"""The simple and HMM taggers: smoothed counts."""
