# The local reader's model, and how it is asked. `benchmarks/parser_accuracy.py --local` measures a change.
model: MoritzLaurer/deberta-v3-base-zeroshot-v2.0
revision: 8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8
favours: The text is in favor of {treatment}.
opposes: The text advises against {treatment}.
# A claim names these by their category, since a term such as "surgical" or "refer" is no noun.
treatments:
  surgery: surgery
  injection: injections
  referral: seeing a specialist
  monitoring: follow-up
# In log-odds that the text favours it. Between the two, the rules' reading stands. A sentence may simply be about
# something else, so a decline also needs the second claim to be likelier than not.
decline_below: -5.0
advise_above: 0.0
