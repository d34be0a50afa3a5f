# Words that weigh against a test or treatment. The notation is that of vocabulary.yaml. These are matched
# apart from the other lists, so a phrase here may overlap one there.

# A lack, then a merit: "little benefit", "a poor surgical candidate", "has not brought any relief".
lack: >-
  no, not, never, neither, nothing, cannot, no longer, little, poor, poorly, limited, minimal, marginal, negligible,
  doubtful, dubious, questionable, uncertain, unproven, unlikely, hardly, scarcely, barely, scant, slim, few, weak,
  insufficient, inadequate, suboptimal, unfavorable, bad, less, below, under, beneath, short of, far from, lacking,
  hard, difficult, failed, stopped, ceased, doubt, yet to, seldom, rarely, (long way|way) (from|short of), nowhere near,
  remote, disappointing, unpredictable, modest at best
merit: >-
  benefit, benefited, beneficial, relief, relieve, relieved, ease, eased, help, helped, helping, helpful, improve,
  improved, improvement, value, use in, useful, utility, yield, role, place, gain, gained, advantage, point, sense,
  effect, effective, efficacy, difference, success, successful, succeed, work, worked, working, response, responded,
  candidate, candidacy, suitable, suited, eligible, qualify, amenable, fit, safe, feasible, realistic, viable, wise,
  advisable, appropriate, option, choice, idea, justify, justified, justification, warrant, warranted, merit,
  indication, ground, case for, reason, rationale, evidence (for|to support), support, supported, favor, favored,
  threshold, criteria, cutoff, (surgical|operative) (range|territory), control, controlled, controlling, met, reached, tolerate, tolerated, withstand, survive, want, wish, keen,
  interested, willing, prepared to, ready, on the table, (change|alter|affect|influence) (management|the outcome),
  needed, necessary, offered, pursue, contemplated, planned, rush, hurry, outcome, needing, interest,
  come into (question|play|consideration), relevant, applicable, answer, solution,
  (level|point|stage|size|degree) (at which|where)
# These need no merit to speak against an operation or an injection.
dismisses: nothing, nowhere near, seldom, rarely, hardly, scarcely, short of, far from, (long way|way) (from|short of)
# A lack of these is the patient's, so it may answer a treatment that the clause before has named.
fitness: candidate, candidacy, eligible, qualify, fit, justified, warranted, advisable, feasible, realistic
# After a merit, these make its lack the trigger for a treatment.
prompts: prompt, warrant, justify, trigger, call for, necessitate, merit
# What may stand between the two, besides adverbs and the treatment itself.
link: >-
  a, an, the, any, much, very, so far, yet, to, be, been, being, of, in, at, it, is, that, think, believe, see, seem,
  appear, considered, thought, expected, expect, meet, reach, fulfill, satisfy, bring, brought, give, given, gave,
  provide, provided, offer, make, made, produce, produced, show, shown, confer, have, had, her, him, good, ideal,
  real, clear, great, strong, proven, lasting, sustained, long term, meaningful, significant, added, additional,
  further, clinical, diagnostic, symptomatic, pain, usual, accepted, well, or no, evidence, chance, prospect,
  likelihood, enough, sufficient, would, will, she, he, 0, degree, best, his

# These say it alone: of the treatment after them, of that before them, or of the patient's fitness for either.
against_next: >-
  declined, (he|she|patient|who) (decline|refuse), refused, rejected, turned down, opted against, decided against,
  (caution|counsel|weigh|lean|am|be|is|are) against, (reluctant|hesitant|hesitate|unwilling|loath|disinclined),
  wary of, preclude, precluded, contraindicate, contraindication to, prohibit, discourage, postpone, postponing,
  (to|would|may|can) delay, (by|of|avoid|recommend|suggest) (delaying|deferring), put off, stave off, withhold, forgo, forego, spare, sparing,
  (steer clear|stay clear) of, (stay|keep|shy) away from, avoidance of, in (place|lieu) of, preferable to,
  (safer|better|wiser|more appropriate|more suitable|more sensible) [choice|option] than, wean [off], taper off,
  stop, cease, come off, high threshold for, intolerant (of|to), intolerance (of|to), allergic to, allergy to,
  (opposed|averse) to, (smaller|milder) than [that|those] [usually|typically], (set|leave|put) aside,
  the (high|higher|increased|elevated|substantial|considerable|excessive|undue) (risk|morbidity) (of|with|from),
  (stand|get|standing) in the way of, (disqualify|exclude|bar|deter) (her|him|the patient) from,
  (deny|denied) [her|him], reason not to, (barrier|obstacle|bar) to, (cannot|unable to) take, premature to, (unwise|unsafe|inappropriate|wrong|a mistake) to, (reduce|eliminate|remove) the need for
against_previous: >-
  (was|were|been|and) (declined|refused|rejected|stopped|discontinued|abandoned), deferred, postponed, on hold,
  put off, held in reserve, (can|should|must|will have to|had better) wait, aside for now, (a long way|far|year) (off|away), precluded,
  [to] (needless|unnecessary|undue|unacceptable|unjustified) risk, overtreatment,
  over treatment, disproportionate, futile, pointless, useless, ineffective, unhelpful, inadvisable, ill advised,
  unwise, imprudent, unsuitable, inappropriate, counterproductive, superfluous, redundant, unneeded,
  (is|are|be|seem) (risky|unsafe|hazardous|dangerous|harmful|excessive|high risk), out of the question,
  too (aggressive|invasive|drastic|extreme|much for|big|major|extensive|demanding|radical|taxing), (add|offer|achieve|contribute|do|change) [very] (little|nothing),
  (carry|pose|entail|involve) [a|an] (high|higher|substantial|considerable|significant|serious|excessive|undue|unacceptable|prohibitive|major|greater|too much|too many) [surgical|operative|perioperative|anesthetic|bleeding] risk
unfit: >-
  too (frail|old|elderly|unwell|sick|ill|weak|fragile|osteoporotic|risky|dangerous|hazardous|high risk), unfit,
  ineligible, more harm than, prohibitive, prohibitively, (is|are|be|seem) (unacceptable|too high|too great),
  (high|excessive|unacceptable|poor) (surgical|operative|anesthetic) risk, not the case, not apply,
  which (this|she|he|it) (is|does|has) not, (she|he|patient) does not qualify, not worth the risk
tried: >-
  exhausted, (gave|given|brought|provided|produced|offered) only, (made|making) [the|her|his] [pain|symptom|thing|it] worse,
  (worsened|aggravated|exacerbated) (the|her|his), (has|have|had) worn off, wore off, (got|getting|gotten) nowhere,
  (achieved|accomplished|changed) (little|nothing), (helped|worked|lasted) [for] only, only (helped|worked|lasted),
  (persisted|persist|continued|progressed|worsened) (through|in spite of), to no avail, without success,
  (has|have) run (its|their) course, (has|have|had) [all|both|already|so far] failed
# Before one of those, these undo it: "she is not too old for surgery".
denial: no, not, never, neither, nor, nothing, cannot, without, avoid, no longer

# "The risks outweigh the benefits."
outweighs: outweigh, outweighing, exceed, (greater|higher|larger) than, dwarf
outweighed: (outweighed|exceeded|offset) by
cost: risk, harm, danger, hazard, morbidity, downside, drawback, complication, side effect, burden, cost

# "We favour exercise over surgery."
prefers: prefer, preferred, favor, favored, favoring, choose, prioritize, recommend, suggest, advise, opt
over: over, above, ahead of

# These end a clause, and these the search for an object.
boundary: >-
  ;, but, however, although, though, while, whereas, because, since, as, so, therefore, thus, hence, then, given,
  despite, which, due to, owing to, otherwise
premise: if, unless, when, once, until, whether, in case, only where, (for|in) (those|patient|people|case)
compares: over, than, compared, beyond, versus, vs, after, before, without, except
means: with, by, using, through, via
# "Delaying surgery would be unwise" speaks of the delay.
puts_off: delaying, deferring
copula: is, are, be, seem, appear, remain, was, were
# After one of these, a phrase describes a circumstance: "surgery for pain with little relief".
circumstance: with, for, after, following, to, from
# These only keep a shorter phrase from matching.
ignored: >-
  not only, as well as, stop (smoking|working), no doubt, little by little, hard work, not just, no less, a little, a few,
  pain threshold, at which, nothing (short of|but|less than|else), not [be] a bad (idea|option|choice),
  (not|never) exceed 0
