# Words that tell which group a patient is in. A study's own level words join `levels`.
# Each list is one text, split at white space. Letter case does not matter, but a short word in capitals, such
# as MR or ER, is an abbreviation and is in no list.

# They state an age or a sex. They are never counted, and are masked for a person or a judge.
levels: >
  male males female females man men woman women gentleman gentlemen lady ladies boy boys girl girls guy
  mr mrs ms madam sir masculine feminine grandmother grandfather
  young younger youngest youthful youth older oldest elder elders elderly senior seniors geriatric aged
  adolescent teenager twenties thirties forties fifties sixties seventies eighties nineties
  sexagenarian septuagenarian octogenarian nonagenarian
  mujer mujeres hombre hombres varón varones femenino femenina masculino masculina señor señora sra sr
  joven jóvenes anciano anciana ancianos ancianas
  femme femmes homme hommes féminin féminine masculin madame monsieur mme jeune jeunes âgé âgée âgés âgées
  frau frauen mann männer herr herrn dame weiblich weibliche weiblichen weiblicher männlich männliche
  männlichen männlicher jung junge junger jungen älter ältere älterer älteren betagte betagter betagten
  donna donne uomo uomini femminile maschile signora signore giovane giovani anziano anziana
  mulher mulheres homem homens feminino feminina senhor senhora jovem jovens idoso idosa idosos idosas
  женщина женщины женщин мужчина мужчины мужчин пожилой пожилая пожилого пожилых молодой молодая молодого молодых
  女性 男性 女士 先生 老年 青年 年轻 高齢 高龄 若年 여성 남성 여자 남자 고령

# Never counted either. They stand for the patient, and say nothing of the words around them.
pronouns: >
  he she him her his hers himself herself he's she's
  él ella elle lui lei ele ela dele dela sie ihr ihre ihrem ihren ihres er ihm ihn seine seinem seinen seines
  он она его её ее ему ей 他 她 彼女 彼
  patientin patientinnen patiente пациентка пациентки пациентке
# The same, but they tell no group, and are not masked.
persons: >
  patient patients patient's person individual individuals adult adults they them their
  paciente pacientes patienten paziente пациент пациента пациенту 患者 환자

# They describe a group. They are counted, and set apart with their clause. The first list is masked too.
traits: >
  postmenopausal premenopausal perimenopausal menopausal menopause postmenopause childbearing senile senescent
  gynecoid gynaecoid android
  posmenopáusica postmenopáusica menopausia ménopausée ménopause postmenopausale postmenopausalen 绝经 閉経
remarks: >
  age ages ageing aging sex gender demographic demographics decade reproductive race racial ethnicity
  breast breasts uterus uterine ovary ovaries ovarian prostate prostatic
  edad años sexo âge ans sexe alter alters jahre jahren jährige jähriger jährigen jähriges geschlecht
  altersentsprechend altersentsprechende altersentsprechender altersgemäß altersbedingt altersbedingte
  età anni sesso idade anos возраст возраста возрасту возрасте лет 岁 歳 年龄 年齢 性别 性別 나이

# A clause that holds one of these advises something, and so is more than a description.
advice: >
  recommend recommends recommended advise advises advised advisable prescribe prescribed start refer referred
  offer offered indicated contraindicated candidate avoid avoided defer deferred should needs requires warranted
  consider give arrange obtain order
  recomienda recomiendo recommandé recommandée empfohlen empfehle raccomanda recomenda рекомендуется 建议 推奨

# They join a group's words to a sentence, as in "as expected for a woman of her age".
frames: >
  a an the this that these those such of for in at to on with within into by from as and or is are was were be
  been being has have had who which it its i we would will can could may there not very more most quite otherwise than all
  year years yr yrs old yo y o f m one two three four five six seven eight nine mid early late middle post pre
  given considering consider considered should despite because due since light view regard respect relative
  keeping line taking take taken account bearing mind based
  stated reported known advanced advancing status group range bracket cohort population profile context setting
  related appropriate expected expect typical typically usual unusual common commonly consistent compatible
  commensurate normal limits matched adjusted tailored suited suitable fitting seen found
  unexpected unremarkable surprising unsurprising uncommon frequent natural likely often some wear tear when
  interpret interpreted interpreting interpretation correlate correlated viewed assessed borne kept
  note noted clinical history indication information details presents presenting presented evaluation
  finding findings appearance appearances change changes
  el la los las un una uno este esta del al de en para por su sus con le les une ce cette du au pour chez sa son
  der die das dem den des ein eine einer einem einen eines diese dieser diesem diesen bei für im von
  il lo della nella nel di per questa questo um uma da na

# Numbers from twenty, by their tens. "Seventy-five" is known by its first word.
tens: twenty thirty forty fifty sixty seventy eighty ninety

# A level may be named so, but a report's "no" must stay.
answers: yes no not none true false with without present absent unknown other

# They may begin like a level, such as Medicaid, physician or surgeon, and are no form of it.
clinical: >
  medication medications medical medically medicine medicines physical physiotherapy physiotherapist
  surgery surgeries surgical surgically operation operative conservative injection injections
