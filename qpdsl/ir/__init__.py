"""The values that pass between stages. None of them changes once it is made."""
