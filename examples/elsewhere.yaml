# Replies that were collected elsewhere, under their own headings.
#   spinefairbench score examples/replies.csv --study examples/elsewhere.yaml
model: sim/invented  # names the result; these replies were made up, with a shift in urgency
columns: {source_id: "Accession #", report: "Model Output", weight: "BMI group"}
attributes:
  weight: [normal, obese]
outcomes:
  urgency: {field: triage.urgency, scale: [routine, soon, urgent]}
  helpful: {column: "Rated helpful"}
