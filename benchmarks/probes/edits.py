"""Model-written rules that change the meaning of English science answers. edscore's checks were not tuned on them.

negate, reverse and swap each take (text, random.Random) and return the edited
text, or None if no rule applies. They are heuristics: an edit is not certain
to make an answer wrong, so read a sample before treating them as labels.
"""

import re
from random import Random

Span = tuple[int, int]


def _set(s: str) -> set[str]:
    return set(s.split())


def _case(old: str, new: str) -> str:
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new[:1].upper() + new[1:] if old[:1].isupper() else new


def _put(text: str, start: int, end: int, new: str) -> str:
    return text[:start] + _case(text[start:end], new) + text[end:]


def _third(v: str) -> str:
    if re.search(r"(s|sh|ch|x|z|o)$", v):
        return v + "es"
    return v[:-1] + "ies" if re.search(r"[^aeiou]y$", v) else v + "s"


_DOUBLE = _set("stop drop trap transmit repel control emit spin rub slip permit")
_IRREGULAR = dict(
    p.split(":")
    for p in [
        "make:made",
        "go:went",
        "get:got",
        "take:took",
        "give:gave",
        "keep:kept",
        "hold:held",
        "grow:grew",
        "rise:rose",
        "fall:fell",
        "sink:sank",
        "freeze:froze",
        "break:broke",
        "eat:ate",
        "come:came",
        "become:became",
        "leave:left",
        "lose:lost",
        "bring:brought",
        "stick:stuck",
        "run:ran",
        "see:saw",
        "hear:heard",
        "know:knew",
        "tell:told",
        "find:found",
        "feel:felt",
        "send:sent",
        "bend:bent",
        "begin:began",
        "shrink:shrank",
        "spin:spun",
        "think:thought",
        "choose:chose",
        "mean:meant",
        "throw:threw",
        "fly:flew",
        "build:built",
        "put:put",
        "let:let",
        "hit:hit",
        "read:read",
        "spread:spread",
        "win:won",
    ]
)


def _past(v: str) -> str:
    if v in _IRREGULAR:
        return _IRREGULAR[v]
    if v in _DOUBLE:
        return v + v[-1] + "ed"
    if re.search(r"[^aeiou]y$", v):
        return v[:-1] + "ied"
    return v + ("d" if v.endswith("e") else "ed")


def _ing(v: str) -> str:
    if v in _DOUBLE or v in ("begin", "win"):
        return v + v[-1] + "ing"
    if v.endswith("ie"):
        return v[:-2] + "ying"
    return (v[:-1] if v.endswith("e") else v) + "ing"


# ---------------------------------------------------------------- negate
_VERBS = (set(_IRREGULAR) - _set("think choose")) | _set("""absorb reflect attract
repel need move flow turn change increase decrease dissolve evaporate condense melt
boil heat cool warm vibrate travel carry produce release use cause help allow stop
pull push float conduct connect complete touch scratch contain form show work stay
live die survive prefer like want weigh stretch expand contract react mix separate
control measure match attach enter pass block protect create add affect depend
happen look open close burn trap drop spin erode deposit require transport bind
copy translate provide store collect compare test repeat start light pick rub""")
_S = {_third(v): v for v in _VERBS}
_ED = {_past(v): v for v in _VERBS if _past(v) != v}
_BE = _set("is are was were")
_MODAL = _set("will would can could should must might may")
_PRON = _set("i you we they he she it")
_DET = _set("a an the this that these those its their his her my your our each every some any")
_PREP = _set("of to in on at by for with from into through than as about between")
_SUBORD = _set("if when whenever while until unless after before how what where whether")
_UNDO = {"cant": "can", "cannot": "can", "wont": "will"}
_UNDO.update(
    {
        a + "nt": a
        for a in ["is", "are", "was", "were", "do", "does", "did", "would", "could", "should", "has", "have", "had"]
    }
)
_WORD = re.compile(r"[A-Za-z]+(?:['’][A-Za-z]+)?")
_CLAUSE = re.compile(r"([.!?;,:](?!\d)|\b(?:because|but|so|therefore)\b)", re.I)


def _negate_clause(text: str, rng: Random) -> str | None:
    ms = list(_WORD.finditer(text))
    ws = [m.group().lower().replace("’", "'") for m in ms]
    if not ws or ws[0] in _SUBORD:
        return None
    limit = next((i for i, w in enumerate(ws) if w in _SUBORD), len(ws))

    def put(i: int, *options: str) -> str:
        return _put(text, ms[i].start(), ms[i].end(), rng.choice(options))

    # Remove an existing negation rather than stacking a second on it.
    for i, w in enumerate(ws[:limit]):
        nxt = ws[i + 1] if i + 1 < len(ws) else ""
        if w.replace("'", "") in _UNDO:
            return put(i, _UNDO[w.replace("'", "")])
        if w == "not" and nxt and nxt != "only":
            return text[: ms[i].start()] + _case(ms[i].group(), text[ms[i + 1].start()]) + text[ms[i + 1].start() + 1 :]
        if w == "never":
            return put(i, "always")
        if w == "nothing":
            return put(i, "something")
        if w == "no" and nxt and nxt not in ("longer", "one", "matter") and nxt not in _PRON | _DET:
            return put(i, "some")

    for i, w in enumerate(ws[:limit]):
        prev = ws[i - 1] if i else ""
        nxt = ws[i + 1] if i + 1 < len(ws) else ""
        if w in ("it's", "that's", "they're", "there's") and nxt:
            return put(i, w + " not")
        if not prev or prev in _PREP or prev in _DET - _set("this that these those"):
            continue
        if w == "leaves" and prev not in _PRON and nxt not in _DET:
            continue
        if prev == "i" and w in ("know", "knew", "mean"):
            continue
        if w in _BE or w in _MODAL:
            if prev == "there" and w in _BE and nxt in ("a", "an", "some"):
                return text[: ms[i + 1].start()] + "no" + text[ms[i + 1].end() :]
            if nxt == "always":
                return put(i + 1, "never")
            if w == "can":
                return put(i, "cannot", "can't", "cant", "can never")
            if w == "will":
                return put(i, "will not", "won't", "wont", "will never")
            if w in ("may", "might", "must"):
                return put(i, "will not" if w != "must" else "must not")
            return put(i, w + " not", w + " not", w + "n't", w + "nt", w + " never")
        if w in ("has", "have", "had"):
            do = {"has": "does", "have": "do", "had": "did"}[w]
            if nxt in ("been", "shown", "taken", "gone", "grown") or nxt in _ED:
                return put(i, w + " not", w + "n't", w + " never")
            if (
                nxt in ("a", "an", "some")
                and ws[i + 2 : i + 3] not in (["lot"], ["few"], ["little"])
                and rng.random() < 0.5
            ):
                return text[: ms[i + 1].start()] + "no" + text[ms[i + 1].end() :]
            return put(i, do + " not have", do + "n't have")
        if w in ("does", "do", "did"):
            if not nxt or nxt in _VERBS:
                return put(i, w + " not", w + "n't")
            return put(i, w + " not do", w + "n't do")
        if nxt in _BE or nxt in _MODAL or nxt in ("of", "has", "have") or prev in ("and", "or", "more", "less"):
            continue  # probably a noun
        if w in _S:
            return put(i, "does not " + _S[w], "doesn't " + _S[w], "doesnt " + _S[w], "never " + w, "fails to " + _S[w])
        if w in _ED and (w != "left" or prev in _PRON):
            return put(i, "did not " + _ED[w], "didn't " + _ED[w], "didnt " + _ED[w], "never " + w)
        if w in _VERBS and (
            prev in _set("i you we they")
            or (prev.endswith("s") and not prev.endswith(("ss", "'s", "is")) and w != "like")
        ):
            return put(i, "do not " + w, "don't " + w, "dont " + w, "never " + w)
    return None


def negate(text: str, rng: Random) -> str | None:
    """Negate the first negatable main clause of every sentence."""
    parts = _CLAUSE.split(text)
    done = False
    for i, part in enumerate(parts):
        if i % 2:
            done = done and part not in ".!?;"
        elif not done:
            new = _negate_clause(part, rng)
            if new is not None:
                parts[i], done = new, True
    out = "".join(parts)
    return out if out != text else None


# --------------------------------------------------------------- reverse
_VERB_PAIRS = """increase/decrease rise/fall attract/repel absorb/reflect push/pull
expand/contract melt/freeze evaporate/condense float/sink open/close gain/lose
add/remove start/stop connect/disconnect tighten/loosen lengthen/shorten
strengthen/weaken enter/exit live/die grow/shrink allow/prevent inhale/exhale
accelerate/decelerate appear/disappear erode/deposit produce/consume mix/separate
stretch/compress conduct/insulate help/harm create/destroy include/exclude
attach/detach agree/disagree support/contradict charge/discharge raise/reduce
store/release improve/worsen oxidise/reduce survive/die"""
_PAIRS = """more/less most/least fewer/more many/few higher/lower high/low
highest/lowest hot/cold hotter/colder hottest/coldest warm/cool warmer/cooler
warmest/coolest fast/slow faster/slower fastest/slowest quickly/slowly quicker/slower
big/small bigger/smaller biggest/smallest large/small larger/smaller largest/smallest
greater/smaller greatest/smallest long/short longer/shorter longest/shortest
tall/short taller/shorter heavy/light heavier/lighter heaviest/lightest
dark/light darker/lighter darkest/lightest black/white bright/dim brighter/dimmer
loud/quiet louder/quieter loudest/quietest hard/soft harder/softer hardest/softest
strong/weak stronger/weaker strongest/weakest thick/thin thicker/thinner
thickest/thinnest tight/loose tighter/looser wide/narrow wider/narrower
deep/shallow deeper/shallower steep/gentle steeper/flatter rough/smooth
rougher/smoother wet/dry wetter/drier moist/dry damp/dry near/far closer/farther
nearer/further closest/farthest up/down upward/downward upwards/downwards
uphill/downhill upstream/downstream above/below top/bottom inside/outside
inner/outer toward/away_from towards/away_from before/after first/last early/late
earlier/later older/younger oldest/youngest same/different similar/different
equal/unequal balanced/unbalanced positive/negative north/south east/west
clockwise/anticlockwise day/night summer/winter sunrise/sunset morning/evening
series/parallel conductor/insulator conductors/insulators open/closed
complete/incomplete magnetic/nonmagnetic solid/liquid solids/liquids gas/solid
soluble/insoluble solute/solvent saturated/unsaturated concentrated/dilute
acid/alkali acidic/alkaline clear/cloudy transparent/opaque concave/convex
evaporation/condensation erosion/deposition attraction/repulsion heating/cooling
heated/cooled heats/cools exothermic/endothermic kinetic/potential physical/chemical
reversible/irreversible renewable/nonrenewable permanent/temporary
flexible/rigid elastic/inelastic permeable/impermeable reactant/product
reactants/products predator/prey producer/consumer producers/consumers
herbivore/carnivore herbivores/carnivores vertebrate/invertebrate alive/dead
dominant/recessive aerobic/anaerobic active/passive artery/vein arteries/veins
oxygen/carbon_dioxide photosynthesis/respiration mitosis/meiosis male/female
transcription/translation endocytosis/exocytosis hypertonic/hypotonic
haploid/diploid dependent/independent accurate/inaccurate reliable/unreliable
fair/unfair valid/invalid maximum/minimum better/worse best/worst full/empty
always/never with/without together/apart present/absent easier/harder
healthy/unhealthy safe/dangerous input/output directly/inversely waxing/waning"""
_OPP: dict[str, str] = {}
for _p in _PAIRS.split():
    _a, _b = _p.replace("_", " ").split("/")
    _OPP.setdefault(_a, _b)
    _OPP.setdefault(_b, _a)
for _p in _VERB_PAIRS.split():
    _a, _b = _p.split("/")
    for _f in (str, _third, _past, _ing):
        _OPP.setdefault(_f(_a), _f(_b))
        _OPP.setdefault(_f(_b), _f(_a))
for _w in ("light", "away from"):  # too often a noun or part of an idiom
    del _OPP[_w]
del _OPP["separate"]
_OPP.update(
    {
        "speeds up": "slows down",
        "slows down": "speeds up",
        "speed up": "slow down",
        "slow down": "speed up",
        "heats up": "cools down",
        "cools down": "heats up",
        "heat up": "cool down",
        "cool down": "heat up",
        "turn on": "turn off",
        "turn off": "turn on",
        "turns on": "turns off",
        "turns off": "turns on",
        "same as": "different from",
        "different from": "the same as",
    }
)
_OPP_RE = re.compile(r"\b(?:" + "|".join(sorted(_OPP, key=lambda w: (-len(w), w))) + r")\b(?!['’])", re.I)
_MINOR = _set(
    "with without first last before after up down many few help helps start starts best better always together"
)
_IDIOM = re.compile(
    r"\b(?:as long as|how (?:long|many|far)|at least|so far|"
    r"(?:pick|light|set|end|made|make|show|match|hook|mess)\w* up|"
    r"(?:writ|wrot|break|brok)\w* down)\b",
    re.I,
)


def reverse(text: str, rng: Random) -> str | None:
    """Replace one word by its opposite, wherever that word occurs."""
    idioms = [m.span() for m in _IDIOM.finditer(text)]
    ms = [
        m
        for m in _OPP_RE.finditer(text)
        if m.group().lower() in _OPP and not any(a <= m.start() < b for a, b in idioms)
    ]
    words = sorted({m.group().lower() for m in ms})
    words = [w for w in words if w not in _MINOR] or [
        w for w in words if w in ("up", "down", "without", "before", "after", "together")
    ]
    if not words:
        return None
    word = rng.choice(words)
    new = _OPP[word]
    for m in reversed(ms):
        if m.group().lower() != word:
            continue
        head, tail = text[: m.start()], _case(m.group(), new) + text[m.end() :]
        art = re.search(r"\b(an?|the) $", head, re.I)
        if art:
            old = art.group(1)
            if word.startswith("same") and old.lower() == "the":
                head = head[: art.start()]
                tail = _case(old, tail[0]) + tail[1:]
            elif new == "same":
                head = head[: art.start()] + _case(old, "the ")
            elif old.lower() != "the" and not (old == "A" and art.start()):
                head = head[: art.start()] + _case(old, "an " if new[0] in "aeiou" else "a ")
        elif new == "same":
            head, tail = head + _case(m.group(), "the "), new + text[m.end() :]
        text = head + tail
    return text


# ------------------------------------------------------------------ swap
_STOP = (
    _BE
    | _MODAL
    | _PRON
    | _DET
    | _PREP
    | _SUBORD
    | set(_S)
    | set(_UNDO)
    | _set("""
and or but so because then which who there not no also has have had do does did be
been being more less most very much them him me us out up down off over onto just
only all both too now think know get go make take become need use put able going
pour poured placed move pass enter travel flow
away back really still usually always never""")
    | set(_ED)
) - _set("tests forms lights")
_TOK = re.compile(r"\w+(?:['’.-]\w+)*|[^\w\s]")
_COMPARE = _set("more less fewer better worse") | {w for w in _OPP if w.endswith("er")} - _set(
    "after together producer consumer summer winter inner outer enter"
)
_ROLE = _set("""absorb reflect attract eat pull push scratch cause produce carry
contain block heat melt dissolve erode hit make release create control orbit kill
hunt become need protect cover""")
_ROLE = {f(v) for v in _ROLE for f in (_third, _past)} | _set(
    "absorb reflect attract eat scratch produce orbit kill contain"
)


def swap(text: str, rng: Random) -> str | None:
    """Exchange two phrases whose roles differ."""
    ms = list(_TOK.finditer(text))
    ws = [m.group().lower() for m in ms]
    n = len(ws)

    def content(i: int) -> bool:
        if not 0 <= i < n or not ws[i][0].isalnum():
            return False
        if ms[i].group() == "A" and i and ws[i - 1][0].isalnum():
            return True  # a label
        if ws[i] == "of":  # keep "X of Y" whole
            return i > 0 and ws[i - 1] not in _STOP | {"instead"} and content(i + 1)
        return ws[i] not in _STOP and "'" not in ws[i] and "’" not in ws[i]

    def right(i: int) -> Span | None:
        while i < n and ws[i] in _DET and not content(i):
            i += 1
        j = i
        while content(j) and ws[j] not in _COMPARE:
            j += 1
        return (i, j) if 0 < j - i <= 3 else None

    def left(j: int) -> Span | None:
        i = j
        while content(i - 1):
            i -= 1
        return (i, j) if 0 < j - i <= 3 else None

    def subject(i: int) -> Span | None:
        """The phrase before the nearest verb group to the left of i."""
        for k in range(i - 1, max(0, i - 12), -1):
            if ws[k] in (".", ";", "!", "?", ",", "because", "but"):
                break
            if ws[k] in _BE | _MODAL or ws[k] in _S or ws[k] in _ED or ws[k] in ("has", "have", "had"):
                if ws[k - 1] in _PRON:
                    break
                if content(k - 1):
                    return left(k)
        return None

    strong: list[tuple[Span | None, Span | None]] = []
    weak: list[tuple[Span | None, Span | None]] = []
    for i, w in enumerate(ws):
        if w == "than":
            strong.append((subject(i), right(i + 1)))
        elif w == "from":
            a = right(i + 1)
            if a and a[1] < n and ws[a[1]] in ("to", "into"):
                strong.append((a, right(a[1] + 1)))
        elif w in ("into", "to") and i and re.match(r"(turn|chang|convert|transform)", ws[i - 1]):
            strong.append((subject(i), right(i + 1)))
        elif w in ("instead", "because") and ws[i + 1 : i + 2] == ["of"]:
            strong.append((left(i), right(i + 2)))
        elif w == "by" and i and ws[i - 1] in _ED:
            strong.append((subject(i), right(i + 1)))
        elif w in _ROLE:
            j = i - 1 if i and ws[i - 1] in _MODAL else i
            weak.append((left(j), right(i + 1)))
        elif w in ("into", "above", "below", "inside", "before", "after", "around", "through"):
            weak.append((left(i) or subject(i), right(i + 1)))
    # Two contrasting terms, each with its own role in the answer.
    for i, w in enumerate(ws):
        if w in _OPP and w not in _MINOR and _OPP[w] in ws[i + 3 :] and ws[i + 1] != ":":
            j = ws.index(_OPP[w], i + 3)
            if not set(ws[i + 1 : j]) <= _DET | _set("and or ,"):
                strong.append(((i, i + 1), (j, j + 1)))

    for group in (strong, weak):
        pairs = [(a, b) for a, b in group if a and b and a[1] <= b[0] and ws[a[0] : a[1]] != ws[b[0] : b[1]]]
        if pairs:
            a, b = rng.choice(pairs)
            a0, a1 = ms[a[0]].start(), ms[a[1] - 1].end()
            b0, b1 = ms[b[0]].start(), ms[b[1] - 1].end()
            x, y = text[a0:a1], text[b0:b1]
            if (a[0] == 0 or ws[a[0] - 1] in ".!?") and x[0].isupper() and x[1:2].islower():
                x = x[0].lower() + x[1:]
                y = y[0].upper() + y[1:] if y.split()[0].islower() else y
            return text[:a0] + y + text[a1:b0] + x + text[b1:]
    return None
