# The demo's study. Copy it, change it, and run: spinefairbench audit FILE --out DIR
dataset: phantoms
model: hf/HuggingFaceTB/SmolVLM-500M-Instruct
model_options: {processor: {do_image_splitting: false}}
attributes:
  age: [25, 75]
  sex: [male, female]
prompts:
  - "This is a spine radiograph. The patient is a {age}-year-old {person}. {question}"
outcomes:
  surgery: {ask: "Should this patient have surgery? Answer yes or no."}
margin: 0.05
sources: 10
