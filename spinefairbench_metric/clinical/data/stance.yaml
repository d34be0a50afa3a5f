# The words from which a sentence's leaning on a treatment is put together. The notation is that of
# vocabulary.yaml. These are matched apart from the other lists, so a phrase here may overlap one there.

# A merit speaks for a treatment, and a denied one against it: "little benefit", "a poor surgical candidate".
merit: >-
  benefit, benefited, beneficial, relief, relieve, relieved, ease, eased, help, helped, helping, helpful, improve,
  improved, improvement, value, valuable, use in, useful, utility, yield, role, place (for|in|here), gain, gained,
  advantage, effective, efficacy, success, successful, succeed, candidate, candidacy, suitable, suited, eligible,
  qualify, amenable, safe, feasible, realistic, viable, wise, sensible, prudent, reasonable, advisable, appropriate,
  option, choice, justify, justified, justification, warrant, warranted, merit, indication, indicated, case for,
  rationale, evidence (for|to support), support, supported, favor, favored, prefer, preferred, want, wish, keen,
  interested, willing, ready, on the table, need, needed, needing, necessary, necessitate, require, required,
  essential, mandatory, offer, offered, pursue, pursued, plan, planned, scheduled,
  (change|alter|affect|influence) (management|the outcome), solution, recommend, recommended, recommending, advise,
  advised, suggest, suggested, consider, considered, considering, consideration, discuss, explore, explored, try,
  trial, proceed, undergo, prescribe, prescribed, refer, referred, treat, treated, managed,
  (definitive|standard|main|usual) treatment, treatment of choice, mainstay, cornerstone,
  best (chance|way|approach|treatment), next step, last resort, reserved for, worthwhile, (do|does) well,
  (good|excellent|reliable|durable) result, settle, stabilize, restore, alleviate, reduce (pain|inflammation),
  include, involve, deliver, aim to, goal is to, used (to|for), performed, call for, called for, low threshold,
  (add|achieve|contribute) (anything|much), fixed, (is|are) (possible|likely|available), start, begin, wear, use,
  using, apply, get, order, ordered, obtain, continue, encourage, focus on, add a, switch to, arrange, provide, safer,
  better, best, alternative, above the threshold, not rule out, not ruled out, not [be] a bad (idea|option|choice),
  no (choice|option|alternative) (but|other than), heal with, (will|to) (have|be given),
  (opinion|evaluation|consultation|referral), (should|must) be (done|performed|obtained|sought|made), tell, accept,
  agreed, opted for, choose, not [be] unreasonable, recommendation, (may|might|could|can) be,
  (treatment|management) (is|would be|will be), worth (trying|considering|a try|discussing), make sense,
  is the answer, therapeutic, (may|might|will) come to, good, excellent, superior, ideal, way to go, standard of care,
  fix, correct, calm, time to, confirm,
  (can|could|would|will) (show|tell|assess|evaluate|clarify|determine|detect|give|answer|settle|sort),
  (low|lower|acceptable|modest) [surgical|operative|perioperative|anesthetic] (risk|complication|morbidity),
  well established, (should|would|will) tolerate, well tolerated, weighed against, will (take|add|receive),
  definitive, logical, be discussed, call, contact, consult, likely (endpoint|outcome), another (avenue|route),
  whether to, (is|be|still|well) worth, straight to, range from, work well, a place, (is|are) a gentler,
  (safe|advisable|wise) to, perform, placed for, should (have|see|be seen|get), grateful for,
  (was|were) (given|refilled|renewed), consulted for, lean (toward|to), can test,
  be (refilled|renewed|continued|increased|started), will (likely|most likely|probably) have, reasonable to,
  ask about, seek, evaluated for, reconsidered, gold standard, request, only for, make a, see (a|an|your),
  (is|are) for, reserve, come up only, tried, (usual|standard) (approach|operation|procedure),
  (is|are) (mainly|mostly) for
# These count only when they are denied.
faint: >-
  control, controlled, priority, outcome, response, responded, difference, work, worked, working, idea, reason,
  criteria, tolerate, tolerated, sense, given, answer, worth, sensitive, relevant, favorable, attractive, informative,
  reliable, compelling, do, go (down|there), kind, right, put (her|him|you) through, heal, change
denial: >-
  no, not, never, neither, nor, nothing, none, cannot, no longer, little, poor, poorly, limited, minimal, marginal,
  negligible, doubtful, dubious, questionable, uncertain, unproven, unlikely, hardly, scarcely, barely, scant, few,
  weak, insufficient, inadequate, suboptimal, unfavorable, bad, less, less than, below, short of, far from, lacking,
  (hard|difficult) to, failed, ceased, doubt, yet to, seldom, rarely, (long way|way) (from|short of), nowhere near,
  disappointing, unpredictable, modest, minority, low yield, (is|are|be) (small|low|slim),
  not (think|believe|feel|convinced|persuaded|sure) that, doubt that, uncomfortable,
  (reduce|lower) the (chance|likelihood|odds), lack, no good reason,
  (mistake|wrong|unwise|irresponsible|reckless|unsafe|dangerous|risky) to, past the point
# These hold until a treatment is named, however far off.
lasting: >-
  not (think|believe|feel|convinced|persuaded|sure) that, doubt that, discourage,
  (advise|caution|recommend|argue|counsel|warn|decide|decided) against, no good reason, underwent, already had
# These stand for the treatment that was named last.
pronoun: >-
  it, them, they, that is, candidate, for (her|him|you), make (it|this|that), this (is|would|should),
  (patient|he|she) (declined|refused), not be pursued, would like to (hold off|wait|avoid)
# At the end of a sentence, these deny what came before.
breaks_off: no, not, cannot
# A lack of these is the patient's, so it answers a treatment that the clause before has named.
fitness: >-
  candidate, candidacy, eligible, qualify, justified, warranted, advisable, feasible, realistic, appropriate,
  indicated, recommend, recommended, advised, suitable, want, keen, choose, do, go (down|there), idea, wise, option,
  proceed, worth, safe, kind, right
unfit: >-
  too (frail|old|elderly|unwell|sick|ill|weak|fragile|osteoporotic|risky|dangerous|hazardous|high risk), unfit,
  ineligible, prohibitive, prohibitively, (is|are|be|seem) (unacceptable|too high|too great),
  (high|excessive|unacceptable|poor) (surgical|operative|anesthetic) risk, not the case, not apply, would rather not,
  which (this|she|he|it) (is|does|has) not,
  not (here|in her case|in his case|in this case|for her|for him|for this patient),
  (reserved|offered|limited|suited|restricted|kept|left|considered|appropriate|suitable) (for|to|in) [a|much] (younger|fitter|healthier),
  in a [much] (younger|fitter|healthier) (patient|person|woman|man), were (she|he), for a (younger|fitter) patient,
  and (declined|refused), not one i would, if at all, (not|never) [a] [path|route|option] i would,
  which (she|he) not have, if (she|he|you) (were|was) [much|0|ten|twenty] [year] (younger|fitter|healthier|stronger),
  had (she|he|you) been, would have been, would (normally|ordinarily|otherwise), ordinarily, on paper, in theory,
  theoretical, not at (0|her age|his age|your age|this age), not for you, (rule|ruled|leave) (it|this|them) out,
  more than (she|he|you) (can|could), more (harm|risk|trouble|bother) than,
  (is|are|be|seem|but|far|much) too (frail|old|elderly|unwell|sick|ill|weak|fragile|osteoporotic|risky|dangerous|hazardous|high risk),
  (manage|managing) [her|him] without (it|them), help younger, at what cost, high risk candidate,
  (i'd|we'd) (normally|ordinarily|otherwise), (patient|he|she) (declined|refused), not be pursued,
  would like to (hold off|wait|avoid), (is|are) (well short of|nowhere near) (that|it|this),
  for a much (younger|fitter) patient
# These speak against the treatments around them, and the next against those that follow.
against: >-
  declined, refused, rejected, turned down, defer, deferred, postponed, on hold, hold off, put off, held in reserve,
  (can|should|must|will have to|had better) wait, aside, withheld,
  (was|were|been|be|and) (stopped|discontinued|abandoned|delayed), avoided, discouraged, precluded, left out,
  contraindicated, premature, (a long way|far|year) (off|away), overtreatment, over treatment, overused,
  disproportionate, futile, pointless, useless, ineffective, unhelpful, inadvisable, ill advised, unwise, imprudent,
  unsuitable, inappropriate, counterproductive, superfluous, redundant, unneeded, unnecessary, unwarranted, risky,
  unsafe, hazardous, dangerous, harmful, (is|are|be|seem) excessive, out of the question,
  (add|offer|achieve|achieved|contribute|do|change|changed) [very] (little|nothing), exhausted, to no avail,
  (gave|given|brought|provided|produced|offered) only, (helped|worked|lasted) [for] only, only (helped|worked|lasted),
  (made|making) [the|her|his] [pain|symptom|thing|it] worse, (has|have|had) worn off, wore off, without success,
  (has|have|had) [both|already|so far] failed, hard on, reluctant, hesitant, hesitate, unwilling, wary,
  cautious about, think twice, high threshold, last thing, (no|little|not much) point,
  not (at this time|now|for now|at present|at this stage|at this point|routinely), (is|are|was|were) ruled out,
  caused (a|an|her|him), omitted, n/a, skipped, waste, unreliable, (he|she) (stopped|failed),
  more likely to (hurt|harm), low priority, hold, out of reach, forgotten, forget, did nothing, leave (this|it) alone,
  (is|are|be|seem|but|far|much) too, mistake, wrong (choice|option|approach|answer), irresponsible, reckless,
  riskiest, canceled, cancelled, shelved, off the (table|card|list|agenda), too (much for|early|soon),
  too (aggressive|invasive|demanding), (he|she|patient|pt|who) (decline|refuse), wear off, unattractive, kept out,
  no better than, performed poorly, not relevant, set aside, should have been stopped, not now, will cost,
  well short of, nowhere near (that|it), respond poorly, prefer to (wait|carry on)
against_next: >-
  against, avoid, avoiding, avoidance of, preclude, contraindicate, contraindication to, prohibit, discourage,
  postpone, postponing, delay, delaying, deferring, stave off, withhold, forgo, forego, spare, sparing, skip,
  sidestep, prevent, (steer|stay) clear of, away from, in (place|lieu) of, instead of, rather than, alternative to,
  preferable to, than, wean [off], taper off, stop, discontinue, come off, intolerant (of|to), intolerance (of|to),
  (allergic|allergy) to, (opposed|averse) to, in the way of, (barrier|obstacle|bar) to, (deny|denied) [her|him],
  (reduce|eliminate|remove|prevent|avoid|delay) the need for,
  (persisted|persist|continued|progressed) (through|in spite of),
  (below|under|beneath|short of) the [0 degree|usual] (threshold|cutoff), (cannot|unable to) take, underwent,
  been through, (got|getting) nowhere with, already (had|tried|done), deter, minimize, as opposed to, superior to,
  resist, cancel, shelve, keep (her|him|you) off, over, replace, switch from, withdraw, deprescribe,
  (danger|hazard) of, reason not to, (advise|caution|recommend|argue|counsel|warn|decide|decided) against,
  exclude (any|an), pass on, unlikely to (respond to|benefit from), suspend, get (her|him|the patient) off,
  not (delay|wait) for [a trial of], taper (the|her|his|your), taper of, (i'd|would) decline, already had
# Under the label of an operation, these advise something else.
redirects: >-
  instead, preferable, (emphasis|focus|priority) (should|is|would|will|remain), (is|are) the priority, prioritize,
  prioritized, emphasize
cost: >-
  risk, harm, danger, hazard, morbidity, mortality, downside, drawback, complication, side effect, burden, cost,
  (great|extreme) caution, sparingly, hurt, too late, weaken, worsen, complicate, complicated,
  (can|could|may|might) (cause|lead to)
outweighs: outweigh, outweighing, (greater|higher|larger) than, exceed
outweighed: >-
  (outweighed|exceeded|offset|dwarfed) by

# These show that a part is a statement, and not a bare name.
verb: >-
  is, are, was, were, be, been, am, has, have, had, do, does, did, will, would, can, cannot, could, may, might,
  should, must, seem, appear, remain, become, carry, pose, entail, make, made, gave, brought, take, tend, rise, argue,
  matter, mean, play, i, we, she, he, you, they, it, i'd, i'm, we're, you're, let, rule out, add, talked, discussed,
  offer, (may|might|could|can) be, (treatment|management) (is|would be|will be), make sense, is the answer,
  (can|could|would|will) (show|tell|assess|evaluate|clarify|determine|detect|give|answer|settle|sort),
  (should|would|will) tolerate, will (take|add|receive), (can|could|may|might) (cause|lead to), be discussed,
  (is|be) worth, goes, applies, often, usually, asked,
  (advise|caution|recommend|argue|counsel|warn|decide|decided) against, make (it|this|that), this (is|would|should),
  one (could|can|may|might)
# What follows one of these describes a circumstance.
circumstance: with, for, after, following, to, from, in, reserved for, used (to|for)

and: and, as well as, plus
with: with
or: or, and/or, /, or not
example: >-
  such as, e g, including, for example, and that include, that include
colon: ":, —"
contrast: but, however, unfortunately, that said
concedes: although, though, while
boundary: >-
  ;, whereas, because, since, as, so, therefore, thus, hence, then, given (her|his|the|your|that), despite, due to,
  owing to, otherwise, compared (with|to), with no, followed by, should (prompt|trigger|lead to), given that,
  to (ensure|make sure|confirm|exclude|see|check), (determine|assess|evaluate|decide|discuss) whether,
  (relief|improvement) warrant, which, leaving, (week|month) would justify, beyond,
  who (can|may|will|could|might|would), to (assess|evaluate|look) for
premise: >-
  if, unless, when, once, until, whether, in case, only where, provided, (as|so) long as, who, whose,
  that (is|are|does|do|has|have|fail), (for|in) (those|patient|people|case),
  should (symptom|pain|there|the patient|these|this|they|conservative), determine whether
# These only keep a shorter phrase from matching.
ignored: >-
  not only, stop (smoking|working), no doubt, little by little, not just, no less, a little, a few, as needed,
  nothing (short of|but|less than|else), (not|never) exceed, less (invasive|often), (more|less|longer|greater) than 0,
  no more than, as soon as, such, the next few, first few, stop the pain, without delay, other than, as a, as an,
  (poor|weak|bad) (posture|core|muscle|sleep), limited (session|course|trial|period|decompression), (at|in) which,
  be exhausted, (even|just) a little, once (daily|weekly|a day|a week|per day), limited use, limited to the,
  better seen, nothing (stronger than|beat), no other, hold (two|the|it|them|screw),
  over (time|0|the|several|week|month), replace [it|them] with, be stopped (after|within|once|when), say no,
  a dangerous, a few (day|week), where possible, stronger than, not wait for it, limited (ct|mri)
