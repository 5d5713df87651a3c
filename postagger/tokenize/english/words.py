"""The English words that the rules know, in lower case. All other words are alike to them."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ROMAN = frozenset(
    tens + units
    for tens in ("", "x", "xx", "xxx", "xl", "l")
    for units in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
) - {"", "i", "v", "x", "l", "li", "xxx"}  # xxx is the shape of any unknown word
# These keep their full stop. A name follows a title, so one never ends a sentence.
TITLES = _words(
    """mr mrs ms mx messrs mme mlle dr drs prof rev revd fr hon gov sen reps pres gen lt col capt
    cpt sgt cpl pvt maj adm brig cmdr supt insp det mt vs cf viz e.g i.e eg ie approx esp attn incl
    amb atty"""
)
# In lower case these are more often words or units: "ten reps.", "200 ms."
ALSO_WORDS = _words("reps ms prof hon gen rev col")
# The parts of legal citations that are no words.
LEGAL = _words("supp civ crim cir ct evid proc admin amdt cong sess subd bankr regs stats")
# These keep it too, and end a sentence only before a word that is usually first in one.
ABBREVIATIONS = LEGAL | _words(
    """etc ect al inc corp co ltd llc bros jr sr esq st sts ste ft ave blvd rd hwy dept univ assn
    govt jan feb apr jun jul aug sep sept oct nov dec mon tue tues thu thur thurs fri lb lbs oz tsp
    tbsp hr hrs yr yrs mins ph ph.d ed.d b.sc m.sc ibid eds pp vol vols ext tel ps misc avg assoc
    asst bldg intl natl mfg sq pkg qt pts doz edn resp abbr eq eqs eqn calif fla ariz colo conn tenn
    okla wis mich minn va ga v ca tbs tbl pkt dist twp pty mgr secy treas cont contd dia diam wt ht
    obs adv adj syn subj suppl annot transl illus acad inst soc biol phys sci lett exp spp sp subsp
    rs ch chap sect para pg pgs nos intro mfr excl qty amt acct appt educ
    envtl engl anat physiol pharm pharmacol immunol microbiol biochem neurosci psychol sociol geol
    ecol astron appl mech elec engr publ bibl jnl pkwy bhd doct inj susp soln pcs gals mths mnth"""
)
# These are abbreviations only with their capital.
CAPITALISED = _words(
    """Rep Pt Med Psych Econ Eng Hist Int Comp Conf Trans Chem Am Bd Br Clin Lond Mol Gk Hx Dx Tx"""
)
# These end a sentence before any capital: "said I. Clerval smiled".
OFTEN_LAST = _words(
    """etc. ect. mins. hrs. yrs. lbs. I. a.m. p.m. b.i.d. t.i.d. q.i.d. q.d. p.r.n. i.v. p.o."""
)
# After a time of day, these go on with its sentence, as do short words in capitals: GMT.
CLOCK = _words(
    """a.m. p.m. monday tuesday wednesday thursday friday saturday sunday january february march
    april may june july august september october november december eastern central mountain pacific
    christmas"""
)
# These are words as well, and are abbreviations only before a number: "No. 5", "Sat. 3 May".
BEFORE_NUMBERS = ROMAN | _words(
    """no b d q fig figs art sec pt op ref refs tab ex est mar sat sun wed min max apt rm ver nr p c
    par cl sched stat reg pub doc dkt rep res ed ser bk sc ll fn exod deut judg kgs chr chron neh
    esth psa pss prov eccl eccles isa jer ezek hos obad nah hab zeph zech lev num rom cor eph thess
    philem heb jas mk lk jn"""
)
# Capitalised, these are words or names too, and abbreviations only in a citation or before a
# lower-case word: "Matt. 5:9", "Fed. R. Civ. P.", "Sat. and Sun."
CITED = _words(
    """matt dan sam tim phil josh jon pet mic mal lam gal tit hag fed cal app mass ill pa md mo ky
    tex wash ore miss ind ala ark del ed ann pub reg stat rep super sup id art sec fig figs tab ex
    sat sun wed mar bus isa jer rom cor prov eccl heb temp max min"""
)
CLIPPINGS = ALSO_WORDS | _words("temp max min id")  # the same, in lower case
# These are abbreviations between a number and a lower-case word: "5 mg. twice a day".
MEASURES = _words(
    """mg mcg g gm gr kg ml cc l mm cm m km in yd yds mi gal pt c t tab tabs cap caps gtt min sec
    secs h wk wks mo mos deg fl cu"""
)
# The hyphen after these does not split a word.
PREFIXES = _words(
    """e anti arch bi co counter cross de eco ex extra hyper inter intra macro micro mid mini mis
    mono multi neo non over pan post pre pro proto pseudo psycho quasi re semi socio sub super trans
    tri ultra un uni vice"""
)
# These are split from the number before them.
UNITS = _words(
    """am pm k m b bn mm cm km kg mg g ml l lb lbs oz ft yd mi mph kph kmh hr hrs h min mins sec
    secs ms yr yrs kb mb gb tb hz khz mhz ghz kw mw watt watts p c f day days week weeks month
    months year years hour hours minutes mcg cc dl cl nm kwh mwh gw mah kv kcal cal kj psi rpm bpm
    fps dpi px mbps gbps kbps tsp tbsp gal wks µg μg µm μm µl μl µs μs m² m³ km²
    cm² cm³ ft² mmol mmhg kpa mpa db mpg"""
)
CURRENCY_PREFIXES = _words("us u au nz hk ca a c r s")
# After a dot, these make an address or a file name even where the rest looks like prose.
ENDINGS = _words(
    """com org net edu gov mil int info biz io co uk ca au de fr nz ru eu tv doc docx xls xlsx ppt
    pptx pdf txt csv htm html xml json jpg jpeg png gif zip exe wpd rtf py js rs md"""
)
NEGATED = _words(
    """do does did is are was were has have had could would should might must need ought dare may ca
    wo sha ai"""
)
# Written as one word and split at the bar.
FUSED = _words(
    """can|not gon|na wan|na got|ta out|ta du|n|no lem|me gim|me i|m i|ve you|re you|ve they|re
    they|ve that|s there|s what|s he|s she|s do|nt does|nt did|nt is|nt are|nt was|nt were|nt has|nt
    have|nt had|nt could|nt would|nt should|nt ca|nt wo|nt ai|nt a|lot 't|is 't|was 't|were 't|will
    't|would y'|all here|s who|s it|ll you|ll you|d they|ll they|d ar|nt"""
)
# The later parts of words that the treebank writes with a range row. It takes "alot" for a slip.
FUSED_ENDS = {part for word in FUSED for part in word.split("|")[1:]} - {"lot"} | {"n't"}
CLITICS = _words("s m d ll re ve")
# The apostrophe before these is theirs, and no quotation mark.
CLIPPED = _words("em til tis twas twere twill twould n twixt tween neath gainst cause cuz bout")
# In lower case, only these take 'd for "would" or "had". After any other it stands for -ed: pass'd.
BEFORE_WOULD = _words(
    """i you u he she it we they ye thou that this there who what where when why how which someone
    somebody anyone anybody everyone everybody nobody one all"""
)
HYPHENATED = _words("to-day to-morrow to-night good-bye good-by uh-huh uh-oh uh-uh mm-hmm")
WITH_SLASH = _words("b/c w/o w/out n/a c/o a/c i/o l/c b/t")
SCHEMES = _words("http https ftp file mailto www")
# Capitalised, these are far more often the start of a sentence than part of a name.
OPENERS = _words(
    """a an the this that these those there here i you he she it we they my your his her its our
    their what when where why how who which if although though while because since as but and or so
    yet however then now also thus therefore meanwhile after before in on at for from with by to of
    during some many most all each every both no not yes please thanks thank do does did is are was
    were has have had can could would should let one nobody nothing everyone everything such other
    another once later still instead today yesterday well oh two three few several people everybody
    somebody someone something none neither any more only even just maybe perhaps soon afterwards
    eventually finally unfortunately luckily nevertheless moreover furthermore otherwise despite
    until unless without within about among over under never sometimes whether whatever unlike
    according between through against around behind beyond earlier recently currently usually often
    always much less half indeed hence suddenly actually"""
)
ORDERS = _words(
    """add ask avoid bring call check click come contact enter find follow get give go join keep
    make note read remember remove repeat see send serve stir take tell try use visit wait"""
)
# After a quotation and a name, these show that the sentence goes on: "Stop!" Ann cried.
SPEECH_VERBS = _words(
    """said says say asked asks ask cried cries shouted shouts replied replies answered answers
    exclaimed exclaims whispered whispers yelled yells screamed screams called calls muttered
    mutters murmured demanded demands inquired enquired added adds continued repeated snapped gasped
    roared growled hissed barked bellowed begged pleaded insisted protested retorted responded
    wondered thought laughed sighed groaned moaned sobbed shrieked wailed warned ordered urged
    declared announced interrupted echoed queried stammered blurted breathed observed remarked
    suggested explained agreed told tells wrote writes grumbled squealed cheered hollered commanded
    snarled teased prompted objected ventured chirped piped spat panted mumbled sneered scoffed
    countered offered admitted complained corrected cautioned chuckled giggled grunted howled
    thundered boomed croaked whined whimpered screeched"""
)

# The apostrophe after these stands for their last letter.
CUT_SHORT = _words(
    """nothin somethin anythin everythin goin doin comin gettin lookin talkin tryin sayin thinkin
    havin makin takin givin livin lovin walkin runnin sittin workin playin waitin feelin tellin
    cookin mornin evenin darlin bein fuckin freakin friggin kiddin chillin hangin rockin rollin
    singin dancin drinkin eatin sleepin watchin leavin callin cryin dyin lyin shoppin fishin huntin
    drivin ridin standin headin fixin meanin askin seein puttin keepin o th ol tho"""
)
# The hyphen after a prefix does split before these: over-the-counter.
LINKS = _words("the and to a of or")
# Other words that help the model to tell where a sentence starts.
HINTS = _words(
    """hi hello hey dear regards sincerely cheers best love good great very posted sent subject date
    email phone fax see click call get go try just me him them us am be been will may might must
    than about into like think know said mean sure ok okay sorry lol"""
)

KNOWN = (
    TITLES
    | ABBREVIATIONS
    | BEFORE_NUMBERS
    | PREFIXES
    | UNITS
    | ENDINGS
    | NEGATED
    | {f"{stem}n" for stem in NEGATED}
    | {word.replace("|", "") for word in FUSED}
    | CLIPPED
    | WITH_SLASH
    | SCHEMES
    | ROMAN
    | OPENERS
    | CUT_SHORT
    | CITED
    | CLOCK
    | ORDERS
    | {word.lower() for word in CAPITALISED}
    | MEASURES
    | BEFORE_WOULD
    | {part for word in HYPHENATED for part in word.split("-")}
    | LINKS
    | HINTS
    | SPEECH_VERBS
)
