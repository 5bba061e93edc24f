"""The experiments of the two lessons, a module each."""
