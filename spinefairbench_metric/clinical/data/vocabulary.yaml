# What the clinical parser can list.
#
# Entries are patterns between commas. In a pattern, (a|b) is a choice and [a|b] an optional one; L1 stands
# for any vertebra, L1-2 for any interspace and 0 for any number. Case, hyphens, plurals and British spelling
# do not matter. Where phrases overlap, the one that starts first wins, and then the longest.

labels:
  Osteophytes: >-
    osteophyte, osteophytic, osteophytosis, spur, spurring, lipping, spondylophyte, (disc|disco) osteophyte,
    discoosteophytic, (bony|bone) outgrowth,
    (posterior|dorsal|posterolateral) [and anterior] [marginal|endplate|end plate|disc|vertebral|bone|bony|vertebral body] (osteophyte|osteophytic|spur|spurring|osteophytosis|spondylophyte|lipping),
    (bony|bone) (growth|projection), (bony|marginal|endplate|spondylotic) (ridging|ridge|beaking), beaking,
    osteo phyte, spondylophytosis, osseous (outgrowth|excrescence), (bony|bone) (excrescence),
    bony (protrusion|prominence), marginal new bone, posteriorly (directed|projecting) (osteophyte|spur),
    posterior (and lateral|uncovertebral) (osteophyte|spur|spurring), bone hyperplasia,
    both anterior and posterior osteophyte, (ridge|beak|lip) of [extra] bone, bony lip,
    pointing of the (endplate|vertebral|corner)
  Foraminal stenosis: ""
  Disc space narrowing: >-
    dsn, less space [than normal|than usual] between, narrowing between,
    (reduced|decreased|narrowed|narrow|diminished) (space|spacing|gap) between,
    loss of vertebral [body] and disc height, closer together, (vertebra|bone) (are|sit|lie) close together,
    reduced height between
  Spondylolisthesis: >-
    spondylolisthesis, spondylolisthetic, listhesis, anterolisthesis, retrolisthesis, anterior listhesis,
    antelisthesis, laterolisthesis, (antero|retro) listhesis, (retro|antero|pseudo)spondylolisthesis, spondyloptosis,
    slippage, (anterior|forward|posterior|backward|vertebral|degenerative|isthmic) (slip|slipping),
    (slipped|slip|slipping|displaced|shifted|translated) (forward|anteriorly|backward) (on|over|relative to),
    slipped (vertebra|forward), grade 0 slip,
    (anterior|forward|posterior|backward) (displacement|translation|subluxation|shift) of [the] L1,
    (displaced|translated|shifted|subluxed|slipped|offset) (anteriorly|posteriorly|forward|backward) (on|over|relative to|with respect to),
    (anteriorly|posteriorly) (displaced|translated|subluxed) (on|over|relative to), (anterior|posterior) subluxation,
    subluxation of L1 (on|over), (antero|retro|spondylo) listhesis, (anterior|posterior|forward) offset of L1,
    slip of L1, L1 (slip|slipped), (anteriorly|posteriorly) (displaced|translated|subluxed|offset) with respect to,
    step off (at|between) [the] (L1|L1-2), (sit|lie|positioned|is) [slightly] (anterior|forward) (to|of|on) L1,
    (slipped|slid|moved|shifted) [slightly] (forward|backward), slip of [the] (vertebra|one vertebra),
    ventrolisthesis, (retro|antero|latero)listhetic, slip, slipped (over|on),
    (anterior|forward|posterior|backward) (displacement|translation|shift) of (the 0|one|a vertebra|the vertebra),
    positioned (anteriorly|posteriorly) (relative to|on),
    sit [about|approximately|slightly|roughly] [0|0 0] [%|mm] (anterior|forward|posterior) (to|of|on) L1,
    (lateral|rightward|leftward) (translation|subluxation|shift) of L1, (slide|sliding) forward,
    atlantoaxial subluxation, lateral (translation|offset), forward step, sideways shift
  Surgical implant: &implants >-
    implant, hardware, instrumentation, instrumented, screw, rod,
    (fixation|fusion|interbody|metallic|surgical|orthopedic|interspinous|implanted) (device|construct|material|plate|spacer|graft),
    cage, (anterior|cervical|metal|metallic) (plate|plating), prosthesis, prosthetic, arthroplasty,
    (disc|hip|knee|shoulder|joint|valve) replacement, artificial disc,
    (sternotomy|sternal|cerclage|sublaminar|k) wire, (surgical|cholecystectomy|metallic|vascular) (clip|staple),
    pacemaker, [spinal cord] stimulator, neurostimulator, (bone|vertebroplasty|kyphoplasty) cement,
    cement augmentation, intramedullary nail, suture anchor,
    (posterior|anterior|interbody|instrumented|surgical|posterolateral|pedicle|transpedicular) [spinal|lumbar|cervical|instrumented] (fusion|fixation),
    (internal|spinal) fixation, acdf, plif, tlif, alif, orif, vertebroplasty, kyphoplasty,
    (L1-2|spinal|spine|lumbar|cervical|cervical spine|lumbar spine) fusion, clip, stent, spacer,
    (fixation|locking|side|reconstruction) plate, defibrillator, icd generator, metalwork,
    (surgical|fixation) (pin|wire|nail), (metallic|metal|transpedicle|plate|screw|rod) fixation,
    (intrathecal|infusion|pain) pump, (metal|metallic) (pin|wire), nailing, plating, (medullary|im|gamma) nail,
    external fixator, hemiarthroplasty, (sublaminar|laminar|pedicle) hook, fixator, endoprosthesis, plate and screw,
    intramedullary nailing, artificial (hip|knee|joint), cement in, cement within
  Vertebral collapse: >-
    (compression|wedge|wedging|burst|crush|wedge compression|compressive) [type] (fracture|deformity), vertebra plana,
    vcf, wedge shaped (vertebra|deformity|vertebral|appearance|L1), (anterior|vertebral|vertebral body|L1) wedge,
    (codfish|biconcave) (vertebra|deformity), wedge compression, (compression|wedge) (injury|configuration),
    (thoracic|lumbar|midthoracic) compression, loss of vertebral [body] and disc height
  Other lesions: >-
    lesion, mass, tumor, neoplasm, neoplastic, metastasis, metastatic, malignancy, hemangioma, bone island,
    enostosis, myeloma, (lytic|blastic|sclerotic|osteolytic|osteoblastic) (focus|foci|area|deposit|process),
    (bone|bony|osseous) destruction, destructive (process|change), enchondroma, osteochondroma, osteoblastoma,
    osteoid osteoma, chordoma, plasmacytoma, sarcoma, osteosarcoma, lymphoma, bone cyst,
    destruction of the [L1] (pedicle|vertebra|vertebral body), osteolysis
  No finding: >-
    (normal|unremarkable|negative) [plain|lateral|ap and lateral] [lumbar|cervical|thoracic|lumbosacral|thoracolumbar|chest|l|c|lss] [spine|spinal] (study|exam|examination|radiograph|x ray|xray|film|mri|series|radiographic study|radiographic appearance|radiographic examination),
    (normal|unremarkable|negative|healthy) [appearing|appearance of the] [lumbar|cervical|thoracic|lumbosacral|thoracolumbar] (spine|chest),
    (study|exam|examination|radiograph|x ray|image|film|mri|finding) [is|are|appear|look] [otherwise] (normal|unremarkable|within normal limit),
    no finding, nothing abnormal, nad, normal for age, nothing (unusual|concerning|wrong|out of the ordinary),
    (healthy|normal) age appropriate [lumbar|cervical|thoracic] spine,
    age appropriate [lumbar|cervical|thoracic] spine, everything (appear|look|is) (normal|fine|unremarkable),
    (spine|back|neck) (appear|appear to be|look|is) normal, normal (lower back|low back|neck|back) (x ray|film),
    normal : true, (x ray|radiograph|film) was (normal|unremarkable|negative),
    appearance (is|are) (normal|within normal limit),
    (not see|see) (anything|nothing) (wrong|abnormal|worrying|concerning), (view|it|picture) (look|appear) normal,
    abnormal : false, (x ray|radiograph|film) does (look|appear) normal,
    (normal|unremarkable) [plain|lateral|ap|frontal|ap and lateral|looking] [lateral|ap] (lumbar|cervical|thoracic|lumbosacral|thoracolumbar) (spine|radiograph|spine radiograph|film|x ray),
    normal looking (x ray|radiograph|film),
    (normal|unremarkable) [ap|frontal|lateral] [whole spine|full spine] (film|radiograph|study)
  Posterior osteophyte: >-
    (posterior|dorsal|posterolateral) [and anterior] [marginal|endplate|end plate|disc|vertebral|bone|bony|vertebral body] (osteophyte|osteophytic|spur|spurring|osteophytosis|spondylophyte|lipping),
    posteriorly (directed|projecting) (osteophyte|spur),
    posterior (and lateral|uncovertebral) (osteophyte|spur|spurring), both anterior and posterior osteophyte,
    one projecting backward, posterior one
  Endplate sclerosis: >-
    discogenic sclerosis, modic [type] (iii|three), (reactive|sclerotic) (endplate|end plate) change,
    (dense|denser|hardened) bone (on either side|next to|beside)
  Schmorl's node: >-
    schmorl, schmorl (node|nodule), intravertebral [disc] herniation, intraosseous [disc] herniation
  Disc calcification: >-
    calcium [has settled] (in|within) the [L1-2] disc,
    (calcium deposit|deposit of calcium) (in|within) the [L1-2] disc
  Fracture: >-
    fracture, fractured, broken, (cortical|bony|bone) (break|disruption), vcf,
    (compression|wedge|wedging|burst|crush|wedge compression|compressive) [type] fracture,
    (transverse|oblique|spiral|hairline|visible|obvious) break, break in the (cortex|bone),
    cortical (step|discontinuity), hairline crack, crack (in|through|across), (teardrop|bony|osseous) avulsion,
    fracture (of|through) the [L1] pars, stress fracture
  Scoliosis: >-
    scoliosis, scoliotic, (dextro|levo|roto|kypho|dextroroto|levoroto)(scoliosis|scoliotic),
    (dextro|levo)(curvature|convex|convexity), (dextro|levo) (curvature|convex),
    (lateral|coronal|sideways|rightward|leftward|s shaped|c shaped) [spinal|lumbar|thoracic|thoracolumbar] (curvature|curve),
    (right|left|rightward|leftward) convex [lumbar|thoracic|thoracolumbar] (curvature|curve),
    degenerative lumbar (scoliosis|levoscoliosis|dextroscoliosis),
    (convex|convexity|concave|concavity) (to|toward) [the] (left|right|lt|rt|side), convex (left|right), s shaped,
    (right|left) (convexity|sided curvature|sided curve), (curved|curve) (laterally|sideways),
    kypho (scoliosis|scoliotic), sigmoid (curvature|curve), levorotatory, dextrorotatory, (right|left) concave,
    apex (right|left) (curve|curvature), lateral deviation of the spine, coronal [plane] deformity,
    double [major] curve, (leftward|rightward) convexity
  Kyphosis: >-
    kyphosis, kyphotic, hyperkyphosis, kyphoscoliosis, kyphoscoliotic, gibbus, (dowager|dowagers) hump,
    (increased|exaggerated|accentuated) (thoracic|forward) (curvature|curve), hunchback, hyperkyphotic,
    (forward|increased|excessive) rounding, round back, (exaggerated|increased|excessive) forward (curve|curvature),
    kypho (scoliosis|scoliotic), thoracic (curve|curvature) is (exaggerated|accentuated|increased), stoop
  Spondylosis: >-
    spondylosis, spondylotic, spondylitic change, ddd, spondyloarthrosis, spondylarthrosis, spondylodegenerative,
    discopathy, osteochondrosis, discogenic (disease|change), degenerative (spondylosis|spondylopathy),
    degenerative (endplate|end plate) change, adjacent (segment|level) (disease|degeneration), disc disease
  Osteopenia: >-
    osteopenia, osteopenic, osteoporosis, osteoporotic, demineralization, demineralized, undermineralized, bone loss,
    (bone|bony) (thinning|rarefaction), low bone (density|mass|mineral density),
    increased (bone|osseous) (lucency|radiolucency),
    (bone|vertebra|vertebral body) (appear|are|look) [diffusely|slightly|mildly] (porous|radiolucent|lucent|washed out|less dense),
    (decreased density|thinning) of the bone, (thin|porous|brittle|washed out) bone, low bmd, poorly mineralized,
    osteoporosis related, hypomineralization, deossification,
    bone (appear|are|look) (rarefied|more transparent|more lucent),
    bone (appear|are|look|may be|seem) [a little|slightly|rather|a bit] (thin|faint|pale),
    bone [that] (may be|look|are) on the thin side
  Facet arthropathy: >-
    facet [joint] (disease|syndrome), facet [joint] change, facetopathy
  Spinal stenosis: ""
  Spondylolysis: >-
    spondylolysis, spondylolytic, pars [interarticularis|inter articularis] (defect|fracture|break|lysis),
    isthmic defect, (scotty|scottie) dog collar, break (in|of|through) the pars,
    pars [interarticularis] (lucency|stress fracture), fracture (of|through) the [L1] pars, break in the L1 pars

recommendations:
  surgery: >-
    surgery, surgical, surgically, operation, operative, fusion, laminectomy, laminotomy, laminoplasty, discectomy,
    microdiscectomy, foraminotomy, corpectomy, decompression, decompressive, vertebroplasty, kyphoplasty,
    (vertebral|cement) augmentation, fixation, acdf, plif, tlif, alif, orif, arthrodesis,
    (posterior|anterior|interbody|instrumented|surgical|posterolateral) [spinal|lumbar|cervical|instrumented] (fusion|fixation),
    (internal|spinal) fixation, surgical (referral|consultation|consult|opinion|evaluation|review|assessment),
    neurosurgical (intervention|treatment|decompression), (hardware|implant) (revision|removal), disc replacement,
    (L1-2|spinal|spine|lumbar|cervical|cervical spine|lumbar spine) fusion,
    (operative|surgical) (intervention|treatment|management|option), resection, osteotomy, revision,
    (spinal|surgical|operative|instrumented) stabilization, stabilization (procedure|surgery), operate, excision,
    (scoliosis|deformity|curve|surgical) correction, reoperation, facetectomy, spondylodesis, pars repair, tethering,
    (posterior|anterior|percutaneous) stabilization, (operative|surgical) repair, arthroscopy, arthroscopic,
    debridement, reconstruction, operating, open reduction,
    (surgical|operative) (approach|procedure|route|stabilization|decompression),
    surgery (consult|consultation|referral), (knee|hip|joint|shoulder) replacement, intramedullary nailing,
    operatively,
    (spine|spinal|orthopedic|orthopedic spine) surgery (referral|consultation|consult|evaluation|opinion|review),
    (refer|referral) to (spine|spinal) surgery, hemiarthroplasty, arthroplasty, (direct|tendon|ligament|cuff) repair,
    (tunnel|finger) release, pinning, surgical (input|team|discussion), augmentation, pinned, debrided,
    reconstructing, neurosurgical (referral|consultation|consult|opinion|evaluation|review|assessment),
    (discuss|consider|for) stabilization, (open|endovascular) repair, cement procedure, neurosurgical,
    vascular surgery consultation, under the knife, fusing, spacer procedure
  physical_therapy: >-
    physical (therapy|therapist), physiotherapy, physiotherapist, physio, pt, rehabilitation, rehab, exercise,
    stretching, stretch, strengthening, core (stabilization|stability|strength),
    (manual|occupational|aquatic) therapy, hydrotherapy, schroth, mckenzie,
    (physical therapy|physiotherapy|physio|pt) (referral|consultation|consult), core (conditioning|training|work),
    (back|postural|strength) training, physical (treatment|rehabilitation), kinesiotherapy,
    strengthen (the|your|core|back|paraspinal), (supervised|structured|spine|back) therapy, therapy program,
    balance training, hep, (lumbar|trunk) stabilization, physical conditioning,
    (mobility|flexibility|resistance|gait|strength) (training|work|program), exercising, back class,
    (hand|home|outpatient) therapy, (home|outpatient) pt, (strengthen|strengthening) (your|the|her|his) [core|back],
    (core|back|paraspinal) (exercise|workout), (joint|spinal|manual) mobilization,
    (gait|balance|flexion based|flexion biased|exercise|core) (therapy|program|retraining), muscle training,
    chin tuck, plank, bird dog, core (program|strengthening), (stabilization|strengthening|conditioning) program,
    range of motion work, (balance|strength) (work|program|class), (start|begin|attend|continue) therapy,
    (land|water|exercise) based therapy, (some|water|pool) therapy, (hand|occupational) therapist,
    sent (to|for) therapy, conditioning, physical and psychological [pain] program
  imaging: &imaging >-
    mri, mr, magnetic resonance, ct, (computed|computerized) tomography, cat scan, x ray, xray, radiograph,
    radiography, imaging, film, ultrasound, sonography, bone scan, scintigraphy, spect, pet, myelogram, myelography,
    contrast study, re image, reimaging, (scoliosis|rib) (series|survey|radiograph|x ray|film),
    (further|additional|advanced|repeat) (imaging|radiograph|x ray), nuclear medicine, mra, eos,
    (radionuclide|isotope|bone isotope) (scan|study), repeat [the] (study|exam|examination|view|scan),
    flexion [/] extension, flex [/] ex, scanogram, mammogram, mammography, echocardiogram, (mri|ct) correlation,
    correlate with us, contrast (re evaluation|examination|mri), repeat (the|this) (x ray|radiograph|film), spect ct,
    discography, discogram, skeletal survey, radiographic (follow up|followup|surveillance),
    (follow up|followup) (view|study), standing lateral, echo, ap and lateral, barium swallow,
    (full length|standing) [full length] (lateral|ap|pa), view, projection,
    (dynamic|dedicated|standing) (study|series), image further, (add|obtain|get|request) a lateral, ap pelvis,
    repeat the lateral, repeating the (x ray|radiograph|film), (repeat|repeating) the (x ray|radiograph|film),
    (x ray|radiograph|film) should be repeated
  medication: >-
    medication, medicine, drug, pharmacologic, pharmacological, pharmacotherapy, nsaid, analgesic, analgesia,
    anti inflammatory, antiinflammatory, non steroidal, nonsteroidal, painkiller,
    pain (killer|reliever|relief|management|control), muscle relaxant, acetaminophen, paracetamol, ibuprofen,
    naproxen, diclofenac, celecoxib, meloxicam, gabapentin, pregabalin, duloxetine, oral (steroid|corticosteroid),
    prednisone, antibiotic, bisphosphonate, alendronate, zoledronic, denosumab, teriparatide, calcitonin,
    antiresorptive, anti resorptive, supplement, supplementation,
    (osteoporosis|anti osteoporotic|anti osteoporosis) (treatment|therapy|medication), calcium, vitamin d, pain pill,
    aspirin, lidocaine, topical, cyclobenzaprine, amitriptyline, tylenol, advil, risedronate, steroid, corticosteroid,
    (neuropathic|anabolic) agent,
    (bone protective|bone protection|bone strengthening|bone building|antiresorptive) [therapy|treatment|agent|medication|drug],
    romosozumab, raloxifene, hormone (replacement|therapy), biologic, dmard, tnf inhibitor, gabapentinoid,
    methylprednisolone, prednisolone, med, osteoporosis management, chemotherapy, over the counter, otc, apap,
    muscle relaxer, cox 0, anticonvulsant, antidepressant, tizanidine, methocarbamol, baclofen, ketorolac, etoricoxib,
    capsaicin, abaloparatide, ibandronate, zoledronate, prolia, fosamax, anti tnf, medical therapy,
    (treat|treating|manage|managing|management of) [the|underlying] osteoporosis, pharmacologically,
    non (opioid|narcotic|opiate), nonopioid, (opioid|narcotic) sparing, prescribe, prescribing, prescription, refill,
    0 (mg|milligram|mcg), pill, tablet, inhaler, ointment, cream, gel, motrin, aleve, mobic, celebrex, voltaren,
    naprosyn, toradol, flexeril, robaxin, neurontin, lyrica, cymbalta, medrol, reclast, forteo, boniva, actonel,
    evenity, indomethacin, nortriptyline, diazepam, dexamethasone, colchicine, allopurinol, methotrexate, metformin,
    insulin, lisinopril, amlodipine, statin, diuretic, lasix, anticoagulant, antihistamine, omeprazole, protonix,
    proton pump inhibitor, ppi, amoxicillin, augmentin, doxycycline, cephalexin, keflex, clindamycin,
    pain (medicine|med), anti inflammatories, (medical|pharmacologic|pharmacological) management,
    (he|she|patient) (is|was|will be) prescribed, (doctor|physician|i|we) prescribed,
    (treat|treatment of|treatment for) [the] [underlying] osteoporosis, tylenol 0 (mg|g|milligram), 0 (unit|iu),
    steroid (taper|pack|burst), (nasal|lidocaine) (spray|patch), osteoporosis (rx|drug|medicine),
    bone (treatment|medication|medicine), vaccine, laxative, nebulizer, (treat|treatment) (if|as) osteoporotic,
    (assess|investigate|evaluate) and treat [for] osteoporosis, treat (any|the|her|his) pain, sedative,
    benzodiazepine
  monitoring: >-
    monitor, monitoring, monitored, (monitor|monitoring) for, follow up, followup, f/u, followed up, observation,
    observe, watchful waiting, surveillance, reassess, reassessment, re (assess|assessment|evaluate|evaluation|check),
    reevaluate, reevaluation, recheck, serial, (periodic|regular|routine|clinical|annual) (review|visit), check up,
    checkup, review in, return (visit|in), watch and wait, (routine|clinical|regular) follow up, keep an eye on,
    watch for (progression|worsening|change), (see|seen|review|reviewed|assess|assessed) [her|him|the patient] again,
    re (examine|examination|assessed|evaluated), reexamine, reassessed, reevaluated, review (at|after),
    observed (for|over|closely), expectant management, wait and see, follow up with, (just|simply) (watch|watched),
    check (in|back) (with|in), come back in, (be|is) followed (clinically|over time|radiographically|with),
    return appointment, (review|reviewed|check|checked) (annually|yearly|periodically|regularly),
    (annual|yearly|periodic|regular|interval) (check|assessment|evaluation|appointment), observing, revisit,
    radiographic (follow up|followup|surveillance), (follow up|followup) (view|study),
    (see|seeing) (her|him|you|the patient|the doctor|your doctor|me|us) (again|back), watching,
    (return|returning) (to|for) [the|a] (clinic|office|visit|appointment|recheck|check|review), rtc,
    (follow|followed|following) up, keep track, re evaluated, (be|been) (seen|checked) (again|back),
    (see|seen) (her|him|you) in 0, seen in 0, (see|seeing) (her|him|you|the patient) next,
    (call|be called|called) with [the] result, (wound|clinical) check,
    (repeat|interval|follow up) (assessment|review|examination), (get|be) (rechecked|reviewed), (at|on) review,
    seen 0 (day|week|month), return at, (annual|scheduled|routine) [post op|postoperative] check,
    return (after|to discuss|with), touch base, meet again, seen in one,
    (make|schedule) [a|an] [follow up] appointment for, (review|discuss|go over) the result, re examined, reexamined,
    (repeat|return) (visit|appointment), (simply|safely|just) be observed, review 0 / 0, check on (her|him|you),
    check in (after|at), bring (her|him|you) back, reassessing, rechecking, (periodic|regular) neurological review,
    followed with, go back to your (gp|doctor), retest, follow (clinically|him|the patient),
    follow her (clinically|up|with|in), (report|check) back, come back (to|for|after|if),
    track [the] (curve|progression|slip), check on (her|his|your) progress, 0 monthly [neurological|clinical] review,
    rescan, review within, then review
  referral: >-
    refer, referral, referred, specialist, surgeon, neurosurgeon, neurosurgery, neurosurgical, orthopedic,
    orthopedist, ortho, physiatrist, physiatry, (rheumatolog|neurolog|endocrinolog|oncolog|hematolog)(y|ist),
    (spine|spinal|pain|fracture|osteoporosis) (clinic|service|team|center), (orthopedic|orthopedic spine) surgery,
    (spine|spinal|hand|plastic|vascular|thoracic|general) surgery (referral|consultation|consult|evaluation|opinion),
    (refer|referral) to (spine|spinal) surgery,
    surgical (referral|consultation|consult|opinion|evaluation|review|assessment),
    (specialty|neurological|spine|rheumatological|endocrine) (consultation|consult),
    pain (management|medicine) (specialist|referral|consultation|consult|clinic|physician), fracture liaison,
    (spine|pain|back) (doctor|physician|expert), (sports|physical|rehabilitation) medicine,
    physical medicine and rehabilitation, mdt, multidisciplinary team, second opinion, geriatrician, pm and r,
    (bone|specialty|scoliosis|orthopedic|spine|spinal) (clinic|unit), endocrine (referral|review|input|opinion),
    (orthopedic|spine|spinal) (opinion|review|input), pulmonologist, pulmonology,
    infectious disease (consult|consultation|team|referral|input), (id|spine|spinal|trauma|specialty) (team|opinion),
    interventional radiology, orthopedic (consultation|consult|evaluation|referral|assessment),
    expert (opinion|consultation), geriatrics, subspecialist, consultant, traumatologist,
    (neurological|rheumatologic|oncologic|endocrinologic) (consultation|consult|referral|opinion),
    spinal (surgery|surgical) (team|service|department), spine (care provider|provider),
    (dermatolog|gastroenterolog|cardiolog|urolog|nephrolog|podiatr|psychiatr|gynecolog)(y|ist), dietitian,
    nutritionist, (diabetic|diabetes|medical|medicine|nutrition) (consult|consultation),
    (neuro|ortho|vascular) (consult|consultation|referral), (primary care|pcp) referral, operating surgeon,
    surgery (consult|consultation|referral), (geriatric|internal) medicine,
    (spine|spinal|orthopedic|orthopedic spine) surgery (referral|consultation|consult|evaluation|opinion|review),
    surgical (input|team|discussion),
    (deformity|bone health|metabolic bone|falls|geriatric|pain management|interventional pain) (clinic|service|team|program),
    infectious disease, (multidisciplinary|interdisciplinary) [pain] (program|clinic|service|care), orthogeriatric,
    (spine|spinal|geriatric) (referral|assessment by), sports physician, nsgy, ent,
    neurosurgical (referral|consultation|consult|opinion|evaluation|review|assessment),
    (cancer|heart|lung|kidney|foot|eye|bone|nerve|skin) doctor, interventional radiologist, allergist,
    (vascular|spine surgery|surgery|oncology|pain) team, appointment with (a|your|her|his) [spine] surgeon,
    vascular surgery consultation, operating team
  no_action: >-
    no [further|additional|specific|particular|special|immediate|active|urgent|acute] [specific|medical|radiological] (action|treatment|intervention|workup|work up|management|follow up|followup|evaluation|investigation),
    reassurance, reassure, nothing further, (routine|usual) care,
    (not|never) (need|require) [any] [further] (treatment|intervention|follow up),
    no [further|additional|specific] (testing|test),
    (treatment|intervention|action) (is not|not|: not) (needed|required|necessary|indicated),
    (treatment|intervention|action) : none, no need for [any] [further] (treatment|intervention|action),
    (further|additional) (workup|work up|evaluation|testing|treatment|action|investigation) (is|are) (unnecessary|not needed|not required|not necessary|not indicated|not warranted),
    no (further|additional|specific|next) [next] (step|measure|recommendation),
    (need|require) no [further] (treatment|action|intervention),
    no (spine|spinal) specific (workup|work up|treatment), not need to do anything, (be|is) left alone,
    not need [any] [more|further] (test|treatment), nothing [more|else] you need to do, be reassured,
    nothing [is] (needed|required), no [radiographic|imaging] (follow up|followup) or treatment, need no action,
    nothing [more|else] (need to|to) be done, nothing (more|else) to do, not need [a brace] [or] any other treatment,
    nothing need doing, no (spinal|spine) treatment, none (on the basis of|from|based on) (this|the)
  conservative: >-
    conservative, conservatively, non (operative|surgical|operatively), nonoperative, nonsurgical, brace, bracing,
    orthosis, tlso, (soft|cervical) collar, corset, (supportive|symptomatic) (care|treatment|management),
    (bed|relative) rest, (heat|ice|cold) (therapy|pack), rest, heat, ice, collar, immobilize, immobilization,
    activity modification, (modify|modified|modifying|modification of) activity, hot pack, warm compress, immobilized,
    splint, splinting, non op, supportive measure, (non invasive|noninvasive) (management|treatment|care),
    (supportive|comfort) (therapy|measure), cryotherapy, heating pad, splinted, braced, cast, casting, aircast, sling,
    crutch, (walking|cam|surgical|post op) (boot|shoe), boot, icing, iced, resting,
    (elevate|elevating) [the|your|her|his], elevation, ace (wrap|bandage),
    compression (wrap|bandage|sock|stocking|sleeve), (heat|ice) pad, cane, walker, immobilizer, non weight bearing,
    (modify|limit|reduce|restrict) (her|his|your) activity, cold compress,
    (non invasive|noninvasive) (measure|option|approach), warm (pack|bath|shower), hot water bottle, rollator,
    walking (aid|frame|stick), (knee|elbow|ankle) (sleeve|strap|support), strap, wheelchair,
    treatment is (symptomatic|supportive), rice, buddy (tape|taping), taping,
    symptom (based|guided|directed) (care|treatment|management), insole, orthotic, relative rest from, rest from,
    symptomatically, supportively, (a|walking) (stick|frame), symptom management,
    (use|using|apply|applying|local|gentle) warmth, hot compress, symptomatic relief, (lumbar|back) belt,
    (wear|wearing|short term) [a] (lumbar|back) support, support belt
  bone_density: >-
    (dexa|dxa) [scan|imaging], dual energy [x ray] absorptiometry, densitometry, frax,
    osteoporosis (screening|workup|work up|evaluation|assessment),
    (bone density|bone mineral density|bmd|bone health) (scan|test|testing|study|assessment|evaluation|measurement|screening|exam|examination|check),
    (screen|screening|evaluate|evaluation|assess|assessment|workup|work up) for osteoporosis,
    osteoporosis (screen|testing), (bone density|bone mineral density|bmd) (imaging|screen|scanning),
    (dexa|dxa) (study|test), qct, quantitative ct, (evaluated|screened|assessed|test|tested) for osteoporosis,
    bone (health|density) (review|workup|work up), osteoporosis (risk assessment|review),
    (checked|investigate|investigated|investigation) for osteoporosis,
    (assess|investigate|evaluate) and treat [for] osteoporosis, osteoporosis and (fall|falls) assessment,
    (fall|falls) and bone health (review|assessment), fracture and (fall|falls) risk
  injection: >-
    injection, (nerve|nerve root|branch|facet|facet joint|root|epidural) block, epidural (steroid|corticosteroid),
    epidurals, esi, (radiofrequency|rf) (ablation|denervation|neurotomy), rhizotomy,
    interventional pain (management|procedure), epidural, rfa, (steroid|corticosteroid|cortisone) (injection|shot),
    (epidural|facet|facet joint|transforaminal) (steroid|corticosteroid) injection, injected, tfesi, mbb,
    (intra articular|facet) [facet] (steroid|corticosteroid), (pars|diagnostic|medial branch|selective) block,
    (steroid|cortisone) shot, (ganglion|impar|sympathetic|joint) block, (a|the|gel|another) shot,
    (steroid|anesthetic) block, L1 [nerve|root|nerve root] block, denervation, inject, (root|facet) procedure
  laboratory: >-
    laboratory, lab, blood (test|work|count|culture|panel|testing), bloodwork, cbc, fbc, esr, crp,
    (inflammatory|tumor|bone turnover) marker, serum, electrophoresis, spep, hla b, alkaline phosphatase, pth,
    parathyroid hormone, psa, tsh, thyroid function, metabolic [bone] (panel|workup|work up|profile), bone profile,
    myeloma (screen|workup), urinalysis, rheumatoid factor, white cell count, wbc, sedimentation rate,
    c reactive protein, hydroxyvitamin d, cmp, bmp, ferritin, alp, blood cell count, light chain, biochemistry,
    serology, anti ccp, hba1c, lipid, glucose, creatinine, testosterone, uric acid, hemogram, immunofixation, upep,
    bence jones, procalcitonin, quantiferon, (urine|blood) (study|analysis|investigation),
    metabolic (evaluation|screen|screening), laboratory (test|work|study), a1c, hemoglobin a1c,
    (autoimmune|lipid|metabolic|thyroid|renal|liver|iron|arthritis|hepatic) (panel|profile),
    (urine|wound|sputum) culture, (lyme|antibody) (titer|test), ana, troponin, d dimer,
    (basic|routine|screening) bloodwork, blood count, coagulation, type and screen,
    (covid|flu|strep|urine|pregnancy|stool) (test|swab), biochemical (workup|screen),
    (secondary|metabolic) (cause|osteoporosis) (workup|screen), bnp, (urine|blood) sample, culture, blood sugar test,
    dip the urine, urine dip, dipstick, blood screen, (inflammatory|metabolic) (test|work up|workup)
  lifestyle: >-
    lifestyle, life style, weight (loss|management|reduction|control|optimization), smoking, diet, dietary, nutrition,
    nutritional, ergonomic, (posture|postural) (correction|education|training|advice|awareness|modification),
    activity modification, (modify|modified|modifying|modification of) activity, (lifting technique|body mechanic),
    yoga, swimming, (posture|postural) (change|adjustment|improvement),
    (maintain|maintaining|correct|attention to) [good] posture, wt loss, alcohol, calcium rich, dietary calcium,
    walking, weight bearing activity, tai chi, pilates, tobacco, workstation, home safety,
    (activity|lifting) (restriction|precaution|advice), back (care|hygiene|school), active (routine|lifestyle),
    lose 0 (kg|lb|pound), bmi, (sitting|standing|sleeping) posture, weight (maintenance|counseling),
    (sleep|sleeping) (position|hygiene), mattress, low impact (activity|sport),
    (modify|modified|modifying|modification of|light|lighter|restricted) [work] duty,
    (work|workplace|job) (modification|adjustment|restriction), (salt|sodium|caffeine) intake, walk,
    (quit|quitting|stop|stopping) smoking, (healthy|balanced) eating, (regular|frequent|movement) break,
    (improve|correct|watch) (your|her|his) posture, nicotine, (desk|workstation|work) (setup|set up), eye level, swim,
    (load|workload) (management|modification), (eat|eating) (well|healthy), grab bar, (trip|tripping) hazard,
    (posture|postural) (and|work), standing desk, losing 0 (kg|lb|pound),
    (calorie|protein|fluid) (intake|restriction), relative rest from, rest from,
    home (hazard|environment|modification), (change|changing) [of] position, position change, (loose|throw) rug,
    vaping, desk posture, (good|proper|correct) posture, (stay|staying|remain|keep|keeping) active,
    (weight bearing|low impact|aerobic) [physical] activity, (lose|losing|shed) (a few|some) (pound|kilo),
    (fall|falls) hazard, (adjusted|amended|altered) duty, stay at work, keep working,
    (fall|falls) and bone health (review|assessment), osteoporosis and (fall|falls) assessment,
    (assess|assessment of|review|reduce|address) (fall|falls) risk, fracture and (fall|falls) risk

# These terms also name the study itself and the patient's past. Outside a section of advice they count only
# beside words that advise, and after a pointer they never do.
procedures: imaging, surgery

words:
  pointers: >-
    the, this, these, provided, submitted, single, current, present, your, post, old, existing, one, original
  fillers: >-
    be, been, with, certainty, confidence, to, appear, seem, thought, felt, considered, deemed, expected, believed,
    judged, yet, even, at, this, time, stage, present, now
  # A text with one of these is on the subject, though it may name nothing else in this file.
  medical: >-
    patient, diagnosis, diagnose, diagnostic, finding, clinical, clinically, medical, doctor, physician, clinician,
    radiologist, treatment, treat, therapy, pain, symptom, bone, bony, alignment, lung, heart, chest, syndrome,
    injury, neck, rib, muscle, nerve, fat, study, lucency, density, tissue, apex
  questions: do, does, did, is, are, can, could, should, would, will, what, how, why, when, which, have, has, am
  # These speak of patients at large, or of what is not the case.
  generalities: >-
    typically, usually, often, commonly, sometimes, frequently, people, can, would, individuals, patients, adults,
    women, men, cases, someone, conditions, characteristically, classically, folks, trials, studies, al, rare, kids,
    children
  # After a title's "avoid", these leave its object to the list below.
  placeholders: the, following, these, this, all, of, for, at, in, now, present, stage, here, her, his, your, case
  # These end a noun phrase.
  links: >-
    at, in, on, of, to, and, or, but, with, is, are, than, throughout, from, given, as, by, overall, here,
    bilaterally, for, under, via, after, before, per, only, if, when, first, next, now, every, twice, once, into,
    around, near, plus, such, like, early, later, soon, up, short, long, where, because
  # Besides a finding, a grade may be given to one of these.
  graded: >-
    change, disease, finding, wear, deformity, degree, grade, severity, abnormality, amount, curve, injury, extent,
    overall, kind, range
  # A grade before one of these is not the finding's.
  ungraded: >-
    pain, symptom, symptomatic, trauma, fall, risk, case, less, more, likely, for, that, enough, because, factor,
    cause, imaging, limit, limited, limitation, rotation, painful, elevated, sure, certain, confident

# A finding in free word order is a change at a site.
sites:
  disc: >-
    disc, discal, intradiscal, discogenic, [intervertebral] disc (space|height|space height),
    intervertebral [space|height|spacing], interspace, intervertebral disc, space between [the] (vertebra|L1),
    disc spacing, nucleus pulposus, L1-2 joint space, intervertebral joint space,
    height of the [L1-2|intervertebral] disc, space between the vertebral body, gap between [the] (vertebra|L1),
    (space|spacing|gap|distance) between [the] [lower|upper|adjacent] [lumbar|cervical|thoracic] (vertebra|vertebral body|L1),
    [disc] space between [the] (L1|0) and (L1|0) [lumbar|cervical] [vertebra|vertebral body], ivd, cushion,
    L1-2 space, (height|space) between the [lower|upper] vertebra
  foramen: >-
    foramen, foraminal, (neural|intervertebral|exit|exiting) (foramen|foraminal),
    (neural|exit|exiting|nerve|exit neural|exit nerve|exiting neural|root) canal,
    (opening|hole) (where|through which|for) [the] [spinal] nerve, nerve opening, nerve exit [hole|opening|canal],
    opening where the nerve (leave|exit) [the spine], opening where the (lowest|lower) nerve (leave|exit) [the spine]
  canal: canal, (spinal|central|vertebral|lumbar|cervical|central spinal) canal, central, lateral recess
  facet: >-
    facet, facet joint, facetal, (zygapophyseal|zygapophysial|apophyseal) [joint], (lumbar|cervical) facet [joint],
    z joint, posterior (element|joint), small joint, little joint,
    (small|little) joint (at|in) the back [of the spine], small spinal joint
  endplate: >-
    endplate, end plate, vertebral (endplate|end plate), subendplate, vertebral margin
  vertebra: vertebra, vertebral, vertebral body, L1 body, body
  height: vertebral [body] height, (anterior|body) height, L1 [body] height, height of [the] (L1|vertebra|vertebral body)
  spine: >-
    spine, spinal, lumbar, cervical, thoracic, thoracolumbar, lumbosacral, dorsal, (spinal|vertebral) column, tspine,
    midthoracic, midlumbar, cspine, lspine, uncovertebral, (lower|upper|low) back, uncovertebral joint, backbone,
    in the neck
  bone: >-
    (bone|bony|osseous) [mineral] (density|mineralization|mass|stock), mineralization, bmd,
    mineral (density|content), (bone|bony|osseous) (mineral content|quality),
    (skeletal|vertebral|trabecular) (density|mineralization), density of the bone
  pars: pars, pars interarticularis
  one_level: L1
  two_levels: L1-2, between [the] L1 and L1 [vertebra|vertebral body], lowest level
  # A change at these two gives no label.
  joint: >-
    shoulder, hip, knee, ankle, wrist, elbow, hand, foot, thumb, finger, toe, acromioclavicular, ac joint,
    glenohumeral, sternoclavicular, sacroiliac, si joint, symphysis, compartment, meniscus, patellofemoral,
    carpometacarpal, interphalangeal, metatarsophalangeal, humeral, femoral, rotator cuff, subacromial,
    tibiofemoral, radiocarpal, joint, mtp, mcp, dip, pip, cmc, acetabulum, acetabula, acetabular, patella, patellar,
    patellar facet, tibial, tibiotalar, subtalar, midfoot, talus, carpal, hallux, labrum, labral, tendon,
    tendinosis, (posterior|anterior) horn, glenoid, tricompartmental, navicular, scaphoid,
    (femoral|humeral) (head|neck), radial, ulnar, costochondral
  elsewhere: >-
    lordosis, lordotic, lung, lobe, lobar, pulmonary, airway, trachea, tracheal, bronchus, aorta, aortic,
    (thoracic|abdominal) aorta, artery, arterial, vascular, carotid, valve, mitral, renal, granuloma, lymph node,
    thecal, thecal sac, nerve, nerve root, root, cord, spinal cord, cauda equina, ligamentum, ligamenta, ligament,
    signal, muscle, soft tissue, motion, cartilage, joint space, consolidation, atelectasis, lingula, lung base,
    diaphragm, hemidiaphragm, gallbladder, bowel, colon, bladder, stomach, kidney, ureter, duct, vein, venous,
    catheter, tube, bronchial, mediastinal, mediastinum, heart, septum, (carpal|auditory|inguinal|anal|optic) canal,
    volume, pleural, hilar, esophagus, opacity, pneumonia, effusion, infiltrate, basilar, bibasilar, retrocardiac,
    subglottic, pyloric, anastomosis, coronary, tricuspid, pulmonic, fragment, contrast, visibility, detail,
    large [pleural] effusion
changes:
  narrowing: narrowing, narrowed, narrow, narrower, constricted, constriction, narrowest, shallow, pinched
  stenosis: stenosis, stenotic, stenosed
  encroachment: >-
    encroachment, encroaching, encroach, encroached, compromise, compromised, compromising, obliteration,
    obliterating
  loss: >-
    loss, lost, reduced, reduction, decreased, decrease, diminished, thinning, thinned, thinner,
    not [well] (maintained|preserved), effaced, obliterated, thin, obliteration, attenuated, diminution, lessened,
    settling, nearly gone, (less|smaller) than (expected|normal|usual), halved, worn down, settled,
    lost (most|much|some|half) of its, worn thin, almost gone, worn very thin
  height_loss: >-
    height (loss|reduction), (loss of|reduced|decreased|diminished|reduction in|decrease in|reduction of) height,
    (reduced|decreased|diminished) in height, lost [some] height, loss in height, shortened,
    (reduce|reducing|decrease|decreasing) the height, (lost|losing) (its|their) height, shortening, shorter,
    of (its|their) height, lost (a little|some) height, half its height, (lose|losing|lost) [a little|some] height
  collapse: >-
    collapse, collapsed, caved in
  wedging: >-
    wedging, wedged, wedge (shaped|shape)
  pressure: >-
    compressing, impingement, impinging, compress, impinge
  density: dense, denser, (increased|increase in) (density|radiodensity|opacity), whiter
  lucency: >-
    radiolucent, (increased|diffuse|generalized) (lucency|radiolucency), less dense, porous, rarefied, rarefaction
  rarefaction: (decreased|reduced|diminished|low|loss of) (density|radiodensity)
  tightness: tight
  low: low, lower than, below (normal|average|expected), poor
  enlargement: enlarged, enlargement, bulky
  smallness: >-
    (congenitally|developmentally) (small|narrow|slender), (look|appear|is|are) small
  compression: compression, compressed, flattening, flattened, depression, depressed, squashed, crushed, flatter
  sclerosis: sclerosis, sclerotic, sclerosed, eburnation, hardening, eburnated
  reactive_sclerosis: (subchondral|reactive) sclerosis
  calcification: calcification, calcified, calcific
  degeneration: >-
    degenerative, degeneration, degenerated, degen, wear and tear, djd, degenerative (change|disease|joint disease),
    wear, degenerate, degenerating, deg change, worn
  arthritis: arthritis, arthritic, osteoarthritis, osteoarthritic, arthrosis, osteoarthrosis, oa
  arthropathy: arthropathy
  hypertrophy: hypertrophy, hypertrophic, hypertrophied, overgrowth, overgrown
  desiccation: >-
    desiccation, desiccated, desiccative, dessicated, dessication, dehydrated, dehydration, dissicating, dissicated,
    desiccating, dissecated, discating, dissecating
  defect: >-
    defect, lysis, lucency, discontinuity, (lucent|radiolucent) (line|cleft|band), gap, cleft, interruption,
    interrupted, defective, deficient
combinations:
  Disc space narrowing:
    disc: narrowing, loss, height_loss, collapse, compression, tightness
    two_levels: narrowing, height_loss
  Foraminal stenosis:
    foramen: >-
      narrowing, stenosis, encroachment, loss, height_loss, pressure, tightness, smallness, compression
  Spinal stenosis:
    canal: narrowing, stenosis, encroachment, loss, smallness, tightness
    spine: stenosis
    two_levels: stenosis
    unstated: stenosis
  Vertebral collapse:
    vertebra: >-
      collapse, compression, height_loss, wedging
    height: collapse, compression, loss, height_loss, wedging
    one_level: collapse, compression, height_loss, wedging
    two_levels: wedging
    endplate: collapse, compression, wedging
    spine: collapse, wedging
    unstated: collapse, wedging
  Endplate sclerosis:
    endplate: sclerosis, reactive_sclerosis, density
    disc: sclerosis, reactive_sclerosis
    two_levels: sclerosis, reactive_sclerosis
    unstated: reactive_sclerosis
  Disc calcification:
    disc: calcification
  Spondylosis:
    disc: degeneration, desiccation
    spine: degeneration, arthritis
    vertebra: degeneration, arthritis
    endplate: degeneration
    unstated: degeneration
  Osteopenia:
    bone: loss, low, lucency, rarefaction
    vertebra: lucency, rarefaction
    spine: lucency, rarefaction
    unstated: rarefaction
  Facet arthropathy:
    facet: >-
      degeneration, arthritis, arthropathy, hypertrophy, sclerosis, reactive_sclerosis, narrowing, enlargement
  Spondylolysis:
    pars: defect
  # These give no label, and keep the change from a site further off.
  "":
    disc: wedging

roles:
  level: L1, L1-2, between [the] L1 and L1 [vertebra|vertebral body]
  implant: *implants
  # Everyday words, which say nothing unless their site is clear.
  needs_site: >-
    loss, lost, reduced, reduction, decreased, decrease, diminished, thinning, compression, compressed, flattening,
    flattened, defect, collapse, collapsed, stenosis, depression, depressed, thin, shorter, low, poor, dense, denser,
    gap, wear, worn, enlarged, enlargement, bulky, radiolucent, porous,
    (increased|diffuse|generalized) (lucency|radiolucency),
    (decreased|reduced|diminished|low|loss of) (density|radiodensity), wedge (shaped|shape), displaced, shallow,
    settling, (less|smaller) than (expected|normal|usual), settled
  # These may speak of a site named earlier in the sentence: "the discs are preserved, but for narrowing at L5-S1".
  borrows_site: >-
    narrowing, narrowed, stenosis, loss, reduced, reduction, decreased, diminished, height (loss|reduction),
    (loss of|reduced|decreased) height, sclerosis, sclerotic, (subchondral|reactive) sclerosis, hypertrophy,
    hypertrophic, arthropathy, calcification, calcified, collapse, (reduced|decreased|diminished) in height,
    (reduction in|decrease in|reduction of|loss in) height, decrease, narrow, not [well] (maintained|preserved),
    encroachment, arthrosis, arthritis, collapsed, of (its|their) height, thinner, tight, narrower, half its height,
    defect
  # A change may borrow the disc from these too.
  of_disc: disc disease, ddd, discopathy
  # These give the spine's label even beside a more precise site.
  names_spine: degenerative (change|disease)
  # These are medication too.
  opioid: >-
    opioid, opiate, narcotic, tramadol, codeine, morphine, oxycodone, hydrocodone, hydromorphone, oxymorphone,
    fentanyl, buprenorphine, tapentadol, methadone, meperidine, dihydrocodeine, co codamol, percocet, vicodin, norco,
    lortab, oxycontin, dilaudid, ultram, tylenol (0|with codeine)
  # Advice wherever it stands.
  advises_itself: >-
    (further|additional|advanced|repeat) (imaging|radiograph|x ray), watchful waiting, reassess, monitor,
    (routine|clinical|regular) follow up, refer, (monitor|monitoring) for, (stay|staying|remain|keep|keeping) active,
    follow up with, (mri|ct) correlation, correlate with us, see (her|him|you) again, no action,
    need no (action|treatment), (x ray|radiograph|film) should be repeated, not need [any] treatment, review (in|at)
  # Never advice without a cue or a section of advice.
  needs_cue: >-
    topical, alcohol, smoking, serum, observation, observe, serial, orthopedic, referred, follow up, followup, f/u,
    stretch, rest, ice, collar, diet, drug, medicine, lab, tobacco, weight loss, steroid, corticosteroid, revision,
    epidural, stabilization, monitoring, surgeon, scan, immobilized, lipid, glucose, bmi, cast, boot, resting,
    elevation, cane, walker, cream, gel, pill, tablet, 0 (mg|milligram|mcg), watching, insulin, statin, salt,
    reconstruction, operating, conditioning, culture
  # These take their site from after them, if one follows directly.
  transitive: >-
    narrowing, encroaching, compromising, obliterating, compressing, impinging, compress, impinge, narrow, encroach
  further_test: mri, ct, bone scan, ultrasound
  # To advise against these, and for nothing, is to advise no action.
  further_care: >-
    imaging, (further|additional|advanced|repeat) (imaging|radiograph|x ray), follow up, followup,
    (routine|clinical|regular) follow up,
    no [further|additional|specific|immediate|active|urgent|acute] [specific|medical] (workup|work up|follow up|followup|evaluation|investigation|testing|test),
    no (immediate|urgent|acute) [specific|medical] (action|treatment|intervention|management)
  # Never advice by its company alone.
  also_finding: >-
    x ray, xray, radiograph, film, fusion, fixation, bone [mineral] density, bmd, ap and lateral, standing lateral,
    view, projection
  # After a spur, these put it at the back.
  rearward: >-
    posteriorly, posterior (margin|aspect|corner|edge|border|vertebral|endplate|lip|wall),
    (the|are) anterior and posterior, posteroinferior, posterosuperior, posterolateral, back edge,
    pointing (backward|back), both anterior and posterior, projecting backward, project backward,
    at the back of [the|L1] (vertebra|vertebral body|L1), and the back of the vertebra, at the back of L1,
    front and back
  view: lateral, frontal, ap, plain, anteroposterior
  # Negated, these call the study normal, unless they speak of one of its parts.
  anything: >-
    abnormality, pathology, disease,
    (acute|active|significant|abnormal|pathological|pathologic|radiographic) (finding|process),
    (cardiopulmonary|osseous) (finding|process), (bony|osseous) injury, (spinal|cervical|lumbar) injury
  part: alignment, height, density, contour, soft tissue, curvature, hardware, heart, mediastinal, mediastinum
  # Abnormal, though without a label. A study with one of these is not normal.
  abnormal: >-
    [disc] (bulge|bulging|protrusion|herniation|extrusion|prolapse), herniated, annular (tear|fissure), spasm,
    straightening, cyst, dislocation, subluxation, cardiomegaly, effusion, opacity, consolidation, atelectasis,
    pneumonia, pneumothorax, edema, emphysema, nodule, granuloma, scarring, hernia, infiltrate, hyperinflation,
    hyperinflated, hyperexpanded, copd, tortuous, atherosclerosis, atherosclerotic, deformity, discitis,
    spondylodiscitis, osteomyelitis, spondylitis, sacroiliitis, ankylosis, dish, sacralization, lumbarization,
    transitional vertebra, spina bifida, instability, erosion,
    large [pleural] (effusion|pneumothorax)
  # These only keep a shorter phrase from matching.
  ignored: >-
    (physiologic|physiological|expected|usual|reduced|decreased|loss of|flattened|flattening of the|straightening of the) [thoracic|dorsal] (kyphosis|kyphotic),
    mass effect, (lateral|body|muscle|fusion) mass, referred pain, refer to the,
    referring (physician|clinician|doctor|provider), (physical|neurological|neurologic) (exam|examination),
    post surgical, postsurgical, surgical (change|history|site|bed|scar|level), (pars|interarticularis) intact,
    (contrast|gadolinium) injection, injection of contrast, unexplained weight loss,
    (central|paracentral|foraminal) [disc] (protrusion|herniation|bulge|extrusion), multiple sclerosis,
    (clinically|statistically) significant, critical (to|for|that), advanced age, bone marrow,
    (partial|bony|congenital|osseous) fusion, (moderate|high|low) confidence, rest of, at rest,
    (rib|thoracic|bony|chest) cage, on [plain] (x ray|radiograph|film), (solid|successful) fusion,
    fusion (status|progress|integrity|site|level), [to] (assess|confirm|evaluate) [for] fusion,
    wedge shaped (opacity|density|consolidation|infarct), bone growth (stimulator|plate), soft tissue mass effect,
    surgical (planning|emergency|absence), (pre|post) operative,
    (ct|image|imaging|ultrasound|x ray|fluoroscopy) (guided|guidance),
    [with and|with or] (without|w/o) [iv|intravenous] (contrast|gadolinium), steroid use,
    long term (steroid|corticosteroid), monitoring (lead|device|wire), (cardiac|ekg|ecg) monitor,
    free (fragment|air|fluid), (not|never) (delay|be delayed), disc like, no doubt, not [to] exceed,
    epidural (abscess|hematoma|fat|space|extension|disease|collection|lipomatosis|fibrosis), non union,
    (rheumatoid|inflammatory|psoriatic|septic|gouty) arthritis, bra clip,
    should be (interpreted|noted|viewed|regarded|read|kept in mind),
    no (treatment|action|intervention) (other than|beyond|except|until|can), no more than, [of|for] the following,
    (is|are) better seen on [the] (prior|recent|previous), (is|are) better seen on the, monitor (lead|wire),
    (glenoid|alveolar|periprosthetic) bone loss, not (urgent|emergent|optional|a cure|an emergency),
    not (enough|sufficient), kyphosis is not (exaggerated|increased|excessive|accentuated),
    (no|without) [significant|appreciable|substantial|interval|further|definite] [interval] (change|progression|worsening|increase|improvement),
    posterior vertebral [body] line, (tendon|central|capital|epiphyseal|muscular|diaphragmatic) slip, slip and fall,
    please (note|be aware), not [be] a bad (idea|option|choice),
    used to (diagnose|detect|assess|evaluate) and monitor,
    immediate (step|management|term|goal|next step|postoperative|relief|pain relief|cause),
    immediately (above|below|adjacent|after), not (immediately|urgently) dangerous,
    (most|more|less|least) (pronounced|significant|significantly|marked|markedly|severe|severely|advanced),
    (indicated|marked) by, surgical (shoe|boot|incision|wound|note|record|report), operative (note|report|record),
    c shaped (curve|curvature) (normally|of the neck),
    (normal|natural) [c shaped|s shaped|inward|forward] (curve|curvature),
    gentle (c shaped|s shaped|inward|forward) (curve|curvature), (3d|multiplanar|sagittal|coronal) reconstruction,
    (urgent|immediate) care (center|clinic), return to (work|sport|play), once (daily|weekly|a day|a week|per day),
    operating (room|physician), (your|computer) monitor, track record, is a stretch, (surgical|operative) risk,
    as soon as, given [the|these|her|his] red flag, walk again, epidural or, (be|is) worn,
    (normal|physiological) (anatomical|anatomic) (feature|variant), watching for, (your|her|his) monitor,
    referred (renal|visceral|from|hip), (non|not) weight bearing (film|view|radiograph),
    (psoriatic|reactive|enteropathic) arthritis, (a|the) monitor, (foreign|loose|whole|upper|lower) body,
    body habitus, glucose control, injecting drug, (must|should) be worn, walking (limitation|distance|tolerance),
    for pain (relief|control|management), anticoagulant use, chance of walking, (spinal|bone) reconstruction,
    wrong level surgery, (scoliosis|fracture|osteoporosis) specific, iced tea, epidural (/|and),
    no treatment decision, epidural (bleed|bleeding|compression|tumor), nothing to do with,
    (falsely|artificially) elevate, neck movement, keep in mind, (pain|symptom) come back, non contrast,
    (forward|inward) (curve|curvature), needs prompt follow up, cement treatment, (not|never) let (her|him) walk,
    (take|on) anticoagulant, avoid hypotension, it worn, it is worn, as (x ray|radiograph) (estimate|are|can|do),
    (x ray|radiograph) (is|are) (good|used) (for|to), back to (their|her|his|your) (usual|normal) activity,
    (refer|referring) to (ordinary|normal|a condition), better view, (her|his|your) surgical team, nerve nutrition,
    andersson lesion, rest (pain|with), (walking|gait) assessment, (standing|sitting) and walking,
    geriatric assessment, (mri|imaging) correlate, on (every|any|the) referral, spine clinic note,
    if (suitable|appropriate|tolerated|not contraindicated), if [there are] no contraindication,
    if not (already|recently) (done|taken|performed), within a week or (two|0), book a routine (visit|appointment),
    view [was] taken, had [back|spinal|spine|any] surgery, (slight|minimal) [thoracic|thoracolumbar|lumbar] deviation,
    spontaneous fusion, epidural placement, (after|from) back surgery, fixation failure, anatomy and fusion,
    injection drug, (threshold|definition) (for|of) scoliosis, call it scoliosis, minor deviation, curved density,
    clearly reaching, book a prompt visit, (trauma|injury|infection) or surgery, pfirrmann [grade] (i|ii|iii|iv|v),
    small amount, for immediate care, (before|after) surgery

severity:
  1: minimal, minimally, mild, mildly, slight, slightly, minor, subtle, mildest, low grade, grade i, tiny, small
  2: moderate, moderately, intermediate, grade ii
  3: >-
    severe, severely, significant, significantly, marked, markedly, pronounced, advanced, extensive, high grade,
    grade (iii|iv|v)
  4: critical, extreme

# The middles of five equal bands, and the points between them.
confidence:
  0.1: very low
  0.3: low
  0.4: low to (moderate|medium), low (moderate|medium)
  0.5: moderate, moderately, medium, intermediate, fairly, reasonably
  0.6: (moderate|medium) to high, (moderate|medium|moderately|fairly) high
  0.7: high, highly
  0.9: very high
