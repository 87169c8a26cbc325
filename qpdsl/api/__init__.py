"""What users hold: problems, forms and reports. Each method is a call or two into the stages."""
