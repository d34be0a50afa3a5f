# Regular plurals and British spellings are handled by rule. These are the rest.
variants:
  disc: disk, disks, dics
  foramen: foramina, foraminae, foramens, foraminas, neuroforamen, neuroforamina
  foraminal: neuroforaminal, foramenal
  vertebra: vertebrae
  stenosis: stenoses
  metastasis: metastases, mets
  listhesis: listheses
  spondylolisthesis: spondylolistheses, spondylolysthesis, spondylolithesis, spondylolesthesis, spondilolisthesis
  correlate: correalte, corelate
  spondylotic: spondolytic
  spondylolysis: spondylolyses, spondylolisis, spondylolsis
  spondylosis: spondyloses, spondylosys, spondilosis, spondolysis
  prosthesis: prostheses
  fracture: fx, fxs
  scoliosis: scolioses
  schmorl: schmorls, shmorl, shmorls, schmoral, schmorel, schmorels, schmrol, schorls
  program: programme, programmes
  counseling: counselling
  up: ups
  remark: observations
  bloodwork: bloods
  center: centre
  week: wk, wks
  radiograph: xr
  cannot: cant
  "0": two, three, four, five, six, eight, ten, twelve, second, third, fourth, fifth, sixth, seventh

# A phrase is found across these.
adverbs: >-
  also, all, still, just, really, entirely, completely, definitely, definitively, fully, totally, confidently,
  reliably, adequately, clearly, currently, convincingly, radiographically, directly, accurately, routinely, usually,
  typically, generally, immediately, clinically, therefore, simply, unfortunately, easily, somewhat, strongly,
  effectively, essentially, grossly, carefully, closely, specifically, respectfully, ultimately, eventually

# An unknown word with one of these endings is read as the key, since no list holds every drug or operation.
endings:
  medication: >-
    pril, sartan, olol, dipine, statin, azole, cillin, mycin, oxacin, cycline, umab, imab, profen, fenac, coxib,
    oxetine, opram, triptyline, azepam, dronate, dronic, isone, asone, olone, semide, thiazide, gliptin, gliflozin,
    glutide, xaban, parin, terol, triptan, tidine, setron
  surgery: ectomy, otomy, plasty, odesis
  specialist: ologist, iatrist

# A word within a typo of one of these is read as it.
corrected: >-
  fracture, fractured, osteophyte, osteophytic, osteophytosis, spondylolisthesis, anterolisthesis, retrolisthesis,
  listhesis, spondylosis, spondylolysis, spondylotic, scoliosis, scoliotic, dextroscoliosis, levoscoliosis, kyphosis,
  kyphotic, osteopenia, osteopenic, osteoporosis, osteoporotic, demineralization, demineralized, degenerative,
  degeneration, degenerated, stenosis, narrowing, narrowed, foramen, foraminal, foramina, sclerosis, sclerotic,
  hypertrophy, hypertrophied, hypertrophic, arthropathy, calcification, vertebral, intervertebral, compression,
  compressing, collapse, schmorl, hemangioma, metastasis, endplate, desiccation, desiccated, dehydrated, encroaching,
  encroachment, evidence, significant, unremarkable, recommend, recommended, physiotherapy, orthopedic,
  neurosurgeon, neurosurgery, conservative, injection, medication, referral, surgery, surgical, analgesic,
  hardware, herniation, protrusion, laminectomy, advised, without, spinal, neural, thecal, height, facet

# Real words that lie within a typo of those above.
not_typos: >-
  spondylitis, spondylitic, spiral, neutral, spindle, spinel, signal, surgeon, surely, infection, ingestion,
  meditation, mediation, medicating, dedication, advisee, advises, adviser, advisor, advise, foreman, foremen,
  conservation, conversation, conservatively, regenerative, generative, compassion, comprising, comprehension,
  compromising, completion, stenotic, osteolytic, osteolysis, osteopathy, osteopathic, osteogenic, osteocyte,
  osteopetrosis, osteonecrosis, arthroplasty, arthrography, hypotrophy, hypertropia, hypertonic, classification,
  clarification, qualification, hematoma, metastable, evident, evidenced, significance, withouten, facture, narrower,
  narrowly, referable, intravertebral, invertebrate, vertebrate, protraction, protrusive, psychotherapy, physiography,
  neurosurgical, sclerosing, sclerosed, analgesia, degenerate, mineralization, mineralized, spinalis,
  remineralization, decompression, spinae, spina, neuronal, hydrated, rehydrated, weight, eight, fact, facts, face,
  faces, faced, heights, heighten, facial, facer, technologist, neuroradiologist, pathologist, dichotomy, phlebotomy,
  sternotomy
