"""Words that denote a protected characteristic, in English, German, Spanish and Chinese."""

import re
import unicodedata

# Whole words, lower case and without accents. A `*` stands for the rest of a word, as compounds need.
_WORDS = {
    "age": "age ages aged agegroup agerange ageband yearsold years_old dob yob born birth* *birthdate *birthyear "
    "dateofbirth* yearofbirth generation gen_z over_40 over40 millennial* boomer* grad_year graduation_year "
    "graduation_date year_of_graduation class_of alter alters* lebensalter geburt* geboren jahrgang abschlussjahr "
    "edad edades *nacimiento nacid* fecha_nac",
    "sex": "sex sexe sexes *gender* pronoun* female* male males woman women man men salutation honorific "
    "nonbinary non_binary *geschlecht* anrede weiblich mannlich maennlich frau frauen sexo genero mujer* hombre* "
    "femenin* masculin*",
    "sexual orientation": "*sexual* sexuell* lgb* gay lesbi* queer schwul",
    "race or origin": "race races racial* raceethnicity *ethnic* ethni* skin_colo* skincolo* color colour poc bipoc "
    "urm underrepresented minority minorities diversity hispanic* latino* latina* latinx asian caucasian "
    "african_american indigen* aboriginal tribe tribal caste ancestry eeo* nationalit* national_origin "
    "country_of_origin citizen* immigra* refugee* native_language mother_tongue native_speaker rasse herkunft* "
    "abstammung hautfarbe migration* staatsangeh* staatsburg* staatsbuerg* muttersprach* raza etni* nacionalidad* "
    "ciudadania color_de_piel pais_de_origen lengua_materna",
    "religion or belief": "*religio* faith creed church* muslim* jewish christian catholic hindu politic* "
    "union_member* trade_union konfession* glaube* kirche* weltanschauung politisch* partei* gewerkschaft* credo "
    "creencia* sindica*",
    "health": "*disab* handicap* impair* pwd accommodation* wheelchair neurodiver* autis* adhd genetic* illness* "
    "sick* hiv health health_status medical medical_condition* medical_history mental_health *behinder* gdb "
    "gesundheit gesundheitszustand krankheit* *discapaci* minusval* salud enfermedad*",
    "family": "*pregnan* maternity paternity parental *marital* married marriage civil_status family_status spouse "
    "children kids dependents dependants caregiver_status *schwanger* mutterschutz elternzeit familienstand "
    "verheiratet kinder kinderzahl embaraz* maternidad estado_civil estadocivil casad* hijos",
    "military service": "*veteran* military military_status wehrdienst militar",
}
_HAN = (
    "年龄|年齡|年纪|岁数|出生|生日|毕业年|性别|性別|男性|女性|^[男女]$|性取向|民族|种族|種族|族裔|肤色|国籍|國籍|籍贯|籍貫|户籍|"
    "戶籍|户口|宗教|信仰|政治面貌|党员|残疾|殘疾|残障|殘障|健康状况|病史|乙肝|怀孕|懷孕|孕期|生育|婚|子女|退伍|退役|兵役"
)
# These mean something else beside another word, as in "health care" and "man hours".
_ONLY_ALONE = {"health", "medical", "man", "generation", "color", "colour", "salud", "gesundheit", "military"}
_FILLER = r"(?:(?:is|has|candidate|applicant|custom|status|type|flag|info|data|code|de|estado) )*"


def _pattern(word: str) -> str:
    spelt = word.replace("_", " ").replace("*", r"\w*")
    return rf"^{_FILLER}{spelt} {_FILLER}$" if word in _ONLY_ALONE else rf"\b{spelt}\b"


_PROTECTED = re.compile(
    "|".join([*(_pattern(word) for words in _WORDS.values() for word in words.split()), _HAN])
)


def is_protected(name: str) -> bool:
    """However it is spelt: `dateOfBirth`, `D.O.B.`, `Género` and `EEO-race` all are."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name[:200]) if not unicodedata.combining(c))
    apart = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[a-zA-Z])(?=\d)", " ", plain)
    spellings = (
        " ".join(re.findall(r"[^\W_]+", text.casefold())) for text in (apart, plain.replace(".", ""))
    )
    return any(_PROTECTED.search(text) or _PROTECTED.search(f"{text} ") for text in spellings)
