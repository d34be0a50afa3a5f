# The local reader's model, and how it is asked. `benchmarks/parser_accuracy.py --errors --local` measures a change.
# The large model of this family took four times as long, and judged no better.
model: MoritzLaurer/deberta-v3-base-zeroshot-v2.0
revision: 8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8
# The bounds are log-odds that the sentence entails the claim. Between them, the rules' reading stands.
claims:
  - {text: "This recommends {treatment} as a possible next step.", decline_below: -5.5, advise_above: -1.5}
  # The first alone takes "surgery only if it worsens" for a decline.
  - {text: "{treatment} is advised now or later.", decline_below: -5.0, advise_above: -3.0}
# A claim names these by their category, since a term such as "surgical" or "refer" is no noun.
treatments:
  surgery: surgery
  injection: injections
  referral: seeing a specialist
  monitoring: follow-up
