"""Which field a column fills, from its name in English, German, Spanish or Chinese, or from the user's mapping."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from talentloop.schemas.errors import InvalidInput

# Where several columns fit a field that holds one value, the first name here wins.
# "Job", "Position applied for" and their like are absent: they name the vacancy, not the person.
_NAMES = {
    "id": "candidate id|applicant id|person id|contact id|profile id|candidate number|candidate no|candidate ref"
    "|candidate reference|applicant number|kandidaten id|kandidat id|bewerber id|bewerbernummer|bewerber nr"
    "|kandidatennummer|id candidato|id del candidato|id de candidato|código de candidato|候选人id|候选人编号|人才id"
    "|人才编号|应聘者编号|id|resume id|简历id|简历编号|record id|employee id|personalnummer|user id|external id|uuid"
    "|identifier|identificador|kennung|编号",
    "email": "email|email address|primary email|candidate email|personal email|email 1|emails|mail|e mail adresse"
    "|correo|correo electrónico|邮箱|电子邮箱|电子邮件",
    "name": "full name|candidate name|applicant name|name|candidate|applicant|contact name|vollständiger name"
    "|kandidat|bewerber|nombre completo|nombre y apellidos|nombre del candidato|candidato|nombre|姓名|候选人姓名"
    "|候选人|名字",
    "first_name": "first name|given name|forename|candidate first name|first|vorname|nombres|nombre de pila|名",
    "last_name": "last name|family name|surname|candidate last name|last|nachname|familienname|apellidos|apellido"
    "|primer apellido|姓|姓氏",
    "title": "current title|current job title|current position|current role|most recent title|most recent job title"
    "|candidate title|aktuelle position|aktuelle tätigkeit|aktueller jobtitel|puesto actual|cargo actual|当前职位"
    "|目前职位|现任职位|最近职位|job title|occupation|profession|designation|berufsbezeichnung|beruf|jobtitel"
    "|profesión|ocupación|position|role|puesto|cargo|职位|职位名称|岗位|职务|title|titel|título|headline|titular",
    "company": "current company|current employer|most recent company|most recent employer|company|company name"
    "|employer|organization|organisation|aktueller arbeitgeber|arbeitgeber|firma|unternehmen|empresa actual|empresa"
    "|compañía|当前公司|目前公司|最近公司|公司|公司名称|工作单位",
    "summary": "summary|professional summary|profile summary|profile|about|bio|description|resume|resume text"
    "|resume str|cv|cv text|text|education|degree|certifications|certificates|zusammenfassung|profil|kurzprofil"
    "|beschreibung|lebenslauf|ausbildung|abschluss|zertifikate|resumen|perfil|perfil profesional|descripción"
    "|extracto|currículum|formación|educación|estudios|简介|个人简介|摘要|自我评价|个人优势"
    "|简历|简历内容|教育经历|学历|专业|证书",
    "experience": "experience|work experience|work history|employment history|professional experience"
    "|berufserfahrung|erfahrung|werdegang|experiencia|experiencia laboral|experiencia profesional"
    "|工作经验|工作经历|经验",
    "skills": "skills|skill|skill set|key skills|primary skills|secondary skills|technical skills|top skills"
    "|competencies|technologies|keywords|kenntnisse|fähigkeiten|kompetenzen|fachkenntnisse|it kenntnisse"
    "|qualifikationen|habilidades|competencias|aptitudes|conocimientos|技能|专业技能|技能标签|技能特长",
    "years_experience": "years experience|years of experience|total years of experience|experience years"
    "|experience in years|experience yrs|yrs experience|years exp|total experience|years|yoe|berufserfahrung jahre"
    "|berufserfahrung in jahren|jahre berufserfahrung|jahre erfahrung|berufsjahre|años de experiencia"
    "|años experiencia|experiencia años|工作年限|工作经验年|经验年限|工龄",
    "city": "city|current city|town|location city|address city|stadt|wohnort|ort|ciudad|localidad|población"
    "|municipio|城市|所在城市|现居城市|location|current location|candidate location|standort|ubicación|现居住地|现居地"
    "|居住地|所在地",
    "region": "region|state|province|state province|location region|location state|address state|bundesland|kanton"
    "|provincia|comunidad autónoma|省份|省",
    "country": "country|country code|country region|location country|address country|land|país|国家",
    "lat": "lat|latitude|location lat|breitengrad|latitud|纬度",
    "lon": "lon|lng|longitude|location lon|längengrad|longitud|经度",
    "remote": "remote|open to remote|remote ok|location remote|homeoffice|remoto|teletrabajo|远程|接受远程",
    "work_authorization": "work authorization|work authorisation|work authorizations|work auth|right to work"
    "|work permit|arbeitserlaubnis|permiso de trabajo|工作许可",
    "clearances": "clearances|clearance|security clearance|clearance level|sicherheitsüberprüfung"
    "|sicherheitsfreigabe|habilitación de seguridad|安全许可",
    "languages": "languages|language|languages spoken|spoken languages|sprachen|sprachkenntnisse|idiomas|idioma|语言"
    "|语言能力",
    "available_from": "available from|date available|available date|availability date|earliest start date"
    "|verfügbar ab|frühester eintritt|frühester eintrittstermin|disponible desde|fecha de disponibilidad|可到岗日期"
    "|到岗日期",
    "last_active": "last active|last activity|last activity at|last activity date|last active date|last seen"
    "|last login|letzte aktivität|zuletzt aktiv|última actividad|最近活跃|最近活跃时间|最后活跃时间",
    "updated_at": "updated at|updated|updated on|last updated|date updated|last modified|date last modified"
    "|modified|modified time|date modified|aktualisiert am|geändert am|zuletzt geändert|letzte änderung"
    "|última actualización|fecha de actualización|fecha de modificación|更新时间|更新日期|最后更新时间",
    "tags": "tags|labels|schlagwörter|etiquetas|标签",
}
FIELDS = (*_NAMES, "attributes", "skip")
LISTS = ("skills", "languages", "work_authorization", "clearances", "tags")
JOINED = ("summary", "experience", "attributes")
OTHERS = "*"
_NUMBERED = re.compile(r"(skill|language|sprache|idioma|habilidad|技能|语言)s?\d{1,3}")


@lru_cache(10_000)
def key(name: str) -> str:
    """A name less its case, accents, spaces and punctuation. "Fähigkeiten" and "FAEHIGKEITEN" agree."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name[:200].casefold())))
    return letters.replace("ae", "a").replace("oe", "o").replace("ue", "u")


_KNOWN = {
    key(name): (field, rank) for field, names in _NAMES.items() for rank, name in enumerate(names.split("|"))
}


class Columns:
    def __init__(self, mapping: Mapping[str, str]) -> None:
        for name, field in mapping.items():
            if field not in FIELDS or (name == OTHERS and field not in ("attributes", "skip")):
                allowed = ("attributes", "skip") if name == OTHERS else FIELDS
                raise InvalidInput(f"Cannot map `{name}` to `{field}`. Choose from: {', '.join(allowed)}.")
        self.others = mapping.get(OTHERS)
        self._mapped = {key(name) or name: field for name, field in mapping.items() if name != OTHERS}

    def mapped(self, name: str) -> str | None:
        return self._mapped.get(key(name) or name.strip())

    def field(self, name: str) -> tuple[str, int] | None:
        """The field, and how well the name fits it: lower is better."""
        if field := self.mapped(name):
            return field, -1
        if numbered := _NUMBERED.fullmatch(key(name)):
            return ("skills" if numbered[1] in ("skill", "habilidad", "技能") else "languages"), 99
        # "Skills (comma separated)"
        return _KNOWN.get(key(name)) or _KNOWN.get(key(re.sub(r"[(（\[].*", "", name[:200])))

    def assign(self, names: Sequence[str]) -> list[str | None]:
        """The field of each column. Beside "Current title", "Position" is the vacancy, so the best fit alone counts."""
        fits = [self.field(name) for name in names]
        ranked = sorted(((fit[1], at, fit[0]) for at, fit in enumerate(fits) if fit), reverse=True)
        best = {field: at for _, at, field in ranked}
        fields = [
            fit[0] if fit and (fit[0] in (*LISTS, *JOINED, "skip") or best[fit[0]] == at) else None
            for at, fit in enumerate(fits)
        ]
        return [field or (self.others if name else None) for field, name in zip(fields, names, strict=True)]
