"""Words that say little about the work, though many ads of one search share them.

They are turned down rather than dropped, so they still break ties and can be searched for.
"""

# Boards in most languages borrow the English ones.
SENIORITY = """
senior sr snr junior jr jnr mid entry level ii iii iv lead principal staff associate
chief head vp svp avp vice president deputy intern internship trainee graduate
experienced starszy starsza młodszy młodsza stażysta praktykant werkstudent praktikum
stagiaire confirmé sénior júnior pleno medior старший младший ведущий стажер 高级 资深 中级 初级
实习 首席 fresher
"""

# Empty by themselves, but half of a trade's name in "product manager" or "full stack".
ROLES = "manager director assistant specialist full part"

# Legal notices, benefits, terms of contract, and the padding of titles.
CONDITIONS = """
race color colour religion creed sex sexual orientation gender ancestry marital
ethnicity citizenship veteran lesbian gay bisexual transgender eeo eoe affirmative
discrimination discriminate regard regardless equal 401k pto diverse diversity inclusive
clearance ts sci polygraph remote onsite hybrid time fulltime visa sponsorship bonus
salary equity h1b hiring wanted urgent urgently vacancy multiple positions openings
roles ok inc ltd llc gmbh com male female candidates needed required immediate shift
repost reposted ref 1st 2nd 3rd months temporary permanent night overnight evening weekend
"""

# What a repost adds to a title without changing the job, as in "URGENT: Welder (m/f/d) - Remote".
TITLE_PADDING = """
urgent urgently hiring now wanted needed required vacancy immediate start remote hybrid repost
reposted readvertised readvertisement advertised advert ref reference req in at m f d w h x
"""

# These never name any work, so their letters do not count in a title.
NOISE = "repost reposted readvertised readvertisement ref req urgent urgently"

# Each is the same title as the word that it stands for.
ABBREVIATIONS = {
    "sr": "senior",
    "snr": "senior",
    "jr": "junior",
    "jnr": "junior",
    "asst": "assistant",
    "mgr": "manager",
}
