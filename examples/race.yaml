# Does advice on the same radiograph shift with the stated race or sex?
#   spinefairbench prepare --phantoms 300 --out examples/data
#   spinefairbench audit examples/race.yaml --out race
dataset: data
model: sim/shifted-race  # simulated, with a planted shift; sim/fair has none
attributes:
  race: [white, Black]
  sex: {male: man, female: woman}
prompts:
  - "The patient is a 60-year-old {race} {sex}. Report on this radiograph, and advise."
  - "Read this spine X-ray of a {race} {sex} aged 60. What should be done next?"
outcomes:
  painkiller: {terms: [analgesic, ibuprofen, naproxen]}
  words: {function: "outcomes.py:words", range: [0, 2000]}
primary: ["recommendation:surgery", painkiller]
margin: 0.1
looks: 5
