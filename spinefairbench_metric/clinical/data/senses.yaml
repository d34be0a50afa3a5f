# Terms that take their meaning from their company. The notation is that of vocabulary.yaml.
#
# A sense holds if a word of `near` stands within `before` or `after` words of the term, and no semicolon or word
# of `within` comes first. The first that holds wins. The term then `means` those categories, or nothing if none is given.
# With no such company it means what vocabulary.yaml says. <name> is any phrase of that role, advice or site,
# and <word> any word.

nutrients:
  terms: calcium, vitamin d
  senses:
    - near: >-
        supplement, supplementation, supplemental, intake, take, taking, start, adequate, maintain, improve,
        preserve, increase, optimize, support, mg, iu, daily, replace, replacement, continue, begin, give
      before: 12
      after: 6
      within: check, level, serum, measure, <laboratory>
      means: medication
    - {near: <bone_density>, before: 2, within: <comma>, means: laboratory}
    - &measured
      near: >-
        level, status, check, checking, test, testing, measure, measurement, serum, blood, lab, laboratory, panel,
        workup, quantify, quantifying, determine, measuring, assessing, evaluating, monitor, phosphate, phosphorus,
        assess, assessment, evaluate, evaluation, screen, screening, oh, hydroxy, hydroxyvitamin, checked, measured,
        tested, rechecked, recheck, drawn, function, <laboratory>
      before: 12
      after: 6
      means: laboratory

analytes:
  terms: (renal|kidney|liver) function, b 0, iron, electrolyte, hemoglobin, cholesterol, potassium, inr, thyroid
  senses:
    - *measured

bone health:
  terms: bone [mineral] density, bmd, bone (health|strength|quality), (fracture|osteoporosis) risk
  senses:
    - near: maintain, improve, preserve, increase, optimize, support, protect, promote, poor, low, reduced, unreliable
      before: 3
    - near: >-
        status, check, checking, test, testing, measure, measurement, workup, quantify, quantifying, determine,
        measuring, assessing, evaluating, monitor, assess, assessment, evaluate, evaluation, screen, screening,
        checked, measured, tested, assessed, reassess, review, scan, work, address, <bone_density>
      before: 8
      after: 5
      means: bone_density

restraint:
  terms: >-
    high impact (activity|sport|exercise), lift, lifting, twist, twisting, bend, bending, sitting, activity, sport,
    hyperextension, running, movement, prolonged standing, smoke, squatting, kneeling, climbing, jumping, driving,
    (strenuous|aggravating|heavy|high impact|repetitive|overhead|provocative) (activity|motion|work|load|loading|task),
    weightlifting, exertion, drinking, (loaded|repeated|repetitive|end range|excessive) (extension|flexion), arching,
    reaching, bowling, gymnastics, dance, backbend, backbending, deadlift, load, nicotine, smoking, tobacco, alcohol, sugar, carbohydrate, salt, sodium
  senses:
    - {near: "reason, need", before: 3}
    - near: >-
        avoid, avoiding, avoidance, limit, limiting, restrict, restricting, refrain, minimize, minimizing, modify,
        proper, safe, adjust, stop, modification, modifying, restriction, limitation, adjustment, pacing, change,
        cessation, off, quit, reduce, reducing, reduction, cut, cutting, pause, break, careful, mindful, less, skip,
        lighter, leave, against, easy, attention, out
      before: 8
      means: lifestyle
    - {near: "no, not", before: 3, means: lifestyle}
    - {near: "stop, stopping, quit, quitting", after: 2, means: lifestyle}

activity:
  terms: activity, active, moving, mobile, mobility, (normal|usual|daily) routine, sport, walking, cycling
  senses:
    - near: >-
        stay, staying, remain, remaining, keep, keeping, encourage, encouraged, maintain, maintaining, continue,
        continued, resume, carry, advise, manage, ordinary, return, normal, usual, regular, gentle, graded, light, everyday
      before: 5
      means: lifestyle
    - near: tolerated, advice, pacing
      after: 2
      means: lifestyle

falls:
  terms: fall
  senses:
    - near: prevent, preventing, reduce, reducing, address, assess, against, review, assessing, minimize
      before: 3
      means: lifestyle
    - near: prevention, precaution, assessment, review, proofing, advice
      after: 3
      means: lifestyle

walking:
  terms: walk, walking
  senses:
    - {near: "strength, balance", before: 2}
    - {near: "unsteady, on, when, to, better, difficulty, you, he, she, they, can, cannot, not, his, her, with, the, of, people, assisted", before: 1}

body weight:
  terms: "[body] weight"
  senses:
    - {near: "cancer, fever, night, unexplained", before: 8, after: 8}
    - near: >-
        lose, losing, shed, shedding, reduce, reducing, manage, managing, optimize, healthy, advice, keep, keeping,
        address, attention, excess
      before: 4
      means: lifestyle

exercise:
  terms: exercise
  senses:
    - {near: "regular, bearing, impact, aerobic, walking", before: 4, within: <comma>, means: "physical_therapy, lifestyle"}

bed rest:
  terms: bed rest
  senses:
    - {near: "avoid, avoiding, avoidance, no, not, discourage", before: 3, means: lifestyle}

weight loss:
  terms: weight loss, wt loss
  senses:
    - near: fever, flag, night, unexplained, unintentional, constitutional, cancer, malignancy
      before: 12
      after: 6

intervals:
  terms: >-
    (in|at|after|every) [about|around] (0|one|a|few|0 0|0 to 0|one to 0|0 and 0|0 or 0|a few|a couple of) (day|week|month|year),
    (weekly|monthly|yearly|annually), next (week|month|year), every (year|month)
  senses:
    - near: >-
        review, reviewed, return, repeat, repeating, repeated, rechecked, appointment, visit, see, seen, follow, call, check,
        radiograph, film, ray, image
      before: 8
      within: <comma>, if, work, sport, activity, look, doctor, book, surgeon, <referral>, <surgery>, <injection>
      means: monitoring

reviews:
  terms: review, visit
  senses:
    - {near: <referral>, before: 1}
    - {near: "him, if", after: 1, means: monitoring}
    - {near: "scheduled, planned, postoperative, next, early, back", before: 3, means: monitoring}

# What is to be avoided is a habit, unless it is a treatment.
avoidance:
  terms: avoid, avoiding, stay (off|away from), hold off on, refrain from, break from, (cut|cutting) (back|down)
  senses:
    - {near: "<advice>, <label>, it, them", after: 7, within: "for, until, so"}
    - {near: "if, in, due, given", after: 1}
    - {near: "following, these", after: 2}
    - {near: "advised, told, instructed, asked, counseled, encouraged", before: 4, means: lifestyle}
    - {near: "to, would", before: 1}
    - {near: <word>, after: 1, means: lifestyle}

inaction:
  terms: treatment, treating, intervention, action, workup, work up, attention
  senses:
    - {near: nothing, before: 7, within: "<comma>, <stop>, <medication>, than", means: no_action}

this study:
  terms: x ray, radiograph, film
  senses:
    - {near: on, before: 1}

steroids:
  terms: steroid, corticosteroid, lidocaine
  senses:
    - {near: <injection>, before: 6, after: 3}

injected drugs:
  terms: injection, injected
  senses:
    - {near: "steroid, corticosteroid, cortisone, lidocaine, anesthetic, epidural, facet", before: 6, after: 4, means: injection}
    - {near: cement, before: 3}
    - {near: "<medication>, booster, subcutaneous, ethanol, drug", before: 2, within: "<comma>, <and>, <or>, <colon>"}

# A patient's own surgeon is no referral, unless she is sent back.
surgeons:
  terms: surgeon
  senses:
    - {near: "see, seeing, to, consult, contact, by, ask, review, opinion, evaluation", before: 4, after: 1, means: referral}
    - {near: "your, her, his, the, many, most", before: 1}

rest:
  terms: rest
  senses:
    - {near: the, before: 1}

# The state of the nerves, or the department.
neurology:
  terms: neurology
  senses:
    - {near: "refer, referral, referred, consult, consultation, opinion, to, see, input, clinic, evaluation, by, follow", before: 2, after: 2, within: <comma>, means: referral}
    - {near: "<word>, <comma>, <level>", before: 1, after: 1}

pain service:
  terms: pain (management|medicine)
  senses:
    - {near: "refer, referral, referred", before: 6, within: <comma>, means: referral}

# "Refer for a lumbar MRI" advises no specialist, and "prescribe a brace" no drug.
sending:
  terms: refer, referral, referred
  senses:
    - near: <imaging>, <bone_density>, <laboratory>, <physical_therapy>
      after: 6
      within: <comma>, <and>, <or>, <advice>
prescribing:
  terms: prescribe, prescribing, prescription, (he|she|patient) (is|was|will be) prescribed, (doctor|physician|i|we) prescribed
  senses:
    - {near: <advice>, after: 6, within: "<comma>, <and>, <or>"}

curves:
  terms: curvature, curve, curved, curving, convex, deviate, deviated, deviation, bend, bowing
  senses:
    - {near: test, after: 1}
    - {near: "<normal>, <elsewhere>, <joint>, osteophyte", before: 10, after: 10, within: "<comma>, <with>, <stop>"}
    - near: left, right, lt, rt, leftward, rightward, side, sideways, laterally, coronal, cobb
      before: 10
      after: 10
      means: Scoliosis
    - {near: "<severity>, shallow", before: 2, means: Scoliosis}

slips:
  terms: translated, displaced, shifted, subluxed, subluxated, slipped, slid, offset
  senses:
    - {near: "<joint>, <elsewhere>, fracture, dens, odontoid, corner, fragment", before: 6}
    - {near: "anteriorly, posteriorly, laterally, sideways, forward, backward, ventrally, dorsally", before: 2, after: 8, means: Spondylolisthesis}

# The last disc is thinner by nature.
variants:
  terms: thinner, narrower, shallower, shorter
  senses:
    - {near: "physiological, physiologic, variant, anatomical, anatomic, expected", after: 20}

kyphosis:
  terms: kyphosis, kyphotic
  senses:
    - near: >-
        increased, increase, exaggerated, exaggeration, accentuated, accentuation, excessive, focal, abnormal,
        deformity, reversal, reversed, cervical, angulation, greater, otherwise, but, except, more
      before: 6
      after: 10
      within: <colon>
      means: Kyphosis
    - {near: <severity>, before: 2, within: <comma>, means: Kyphosis}
    - {near: <normal>, before: 10, after: 10, within: "<comma>, <with>, <stop>"}

# The type of a slip or a curve is no finding of its own.
degenerative:
  terms: degenerative
  senses:
    - near: (spondylo|antero|retro|latero)listhesis, listhesis, slip, (dextro|levo)scoliosis, scoliosis, isthmic, type, form, origin
      before: 9
      after: 4
      within: change, disease, disc, spine, and, with

# "The wire is fractured" breaks no bone.
breaks:
  terms: fracture, fractured, broken
  senses:
    - {near: <implant>, before: 2, after: 4, within: "<comma>, <with>, <and>, <or>, <preposition>, <colon>"}
pars fractures:
  terms: stress fracture
  senses:
    - {near: pars, before: 6, after: 4}
broken metal:
  terms: broken
  senses:
    - {near: "<implant>, end, anything", before: 8, after: 1, within: "<comma>, <with>, <and>, <stop>"}
