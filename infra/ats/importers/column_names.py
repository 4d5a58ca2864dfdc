"""The usual names of columns and JSON keys, in English, German, Spanish and Chinese, for each kind of file.

Where several columns fit a field that holds one value, the first name here wins.
"""

PERSON_ID = (
    "candidate id|applicant id|person id|contact id|profile id|candidate number|candidate no|candidate ref"
    "|candidate reference|applicant number|kandidaten id|kandidat id|bewerber id|bewerbernummer|bewerber nr"
    "|kandidatennummer|id candidato|id del candidato|id de candidato|código de candidato|候选人id|候选人编号"
    "|人才id|人才编号|应聘者编号"
)
JOB_ID = (
    "job id|posting id|job posting id|vacancy id|position id|opening id|stellen id|stellennummer|stellen nr"
    "|id de oferta|id de la oferta|id oferta|id de vacante|id de la vacante|id vacante|id del puesto"
    "|id de puesto|id puesto|id de empleo|职位id|职位编号|岗位id|岗位编号"
)
JOB_CODE = (
    "requisition id|req id|job req id|job requisition id|requisition number|req number|req no|job number"
    "|job no|job code|job ref|job reference|job shortcode|shortcode|kennziffer|ausschreibungs id"
    "|ausschreibungsnummer|código de oferta|código de vacante|referencia de la oferta|职位代码|招聘编号"
)

# "Job", "Position applied for" and their like are absent: they name the vacancy, not the person.
CANDIDATES = {
    "id": f"{PERSON_ID}|id|resume id|简历id|简历编号|record id|employee id|personalnummer|user id|external id"
    "|uuid|identifier|identificador|kennung|编号",
    "email": "email|email address|primary email|candidate email|personal email|email 1|emails|mail"
    "|e mail adresse|correo|correo electrónico|邮箱|电子邮箱|电子邮件|email addresses|primary email address"
    "|work email|secondary email|contact email|candidate email address|dirección de correo"
    "|dirección de correo electrónico|邮箱地址",
    "phone": "phone|phone number|phones|phone numbers|primary phone|primary phone number|mobile|mobile phone"
    "|mobile number|cell|cell phone|telephone|telephone number|tel|home phone|work phone|contact number"
    "|candidate phone|telefon|telefonnummer|handy|handynummer|mobil|mobiltelefon|mobilnummer|rufnummer"
    "|teléfono|número de teléfono|móvil|teléfono móvil|celular|电话|手机|手机号|手机号码|联系电话|电话号码",
    "link": "linkedin|linkedin url|linkedin profile|linkedin profile url|profile url|profile link"
    "|public profile url|xing|xing profil|profil url|profil link|perfil de linkedin|url del perfil"
    "|enlace del perfil|领英|个人主页|url|link|enlace|链接",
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
    "summary": "summary|professional summary|profile summary|profile|about|bio|description|text"
    "|zusammenfassung|profil|kurzprofil|beschreibung|resumen|perfil|perfil profesional|descripción|extracto"
    "|简介|个人简介|摘要|自我评价|个人优势",
    "resume": "resume|resume text|resume str|cv|cv text|lebenslauf|currículum|简历|简历内容",
    "education": "education|educations|education entries|education history|schools|ausbildung|bildung"
    "|bildungsweg|studium|formación|formación académica|educación|estudios|教育经历|教育背景",
    "degree": "degree|degree name|highest degree|highest education|highest qualification|education level"
    "|level of education|abschluss|höchster abschluss|bildungsabschluss|titulación|grado|nivel de estudios"
    "|nivel educativo|学历|最高学历|学位",
    "school": "school|school name|university|college|institution|hochschule|universität|schule|universidad"
    "|centro de estudios|毕业院校|毕业学校|学校|院校",
    "field": "field of study|major|discipline|studienfach|studiengang|fachrichtung|carrera|campo de estudio"
    "|专业|所学专业",
    "certificates": "certificates|certificate|certifications|certification|licenses|licences|license|licence"
    "|credentials|licenses and certifications|licenses certifications|certifications and licenses"
    "|zertifikate|zertifikat|zertifizierungen|lizenzen|certificados|certificaciones|licencias|证书|资格证书"
    "|职业资格",
    "experience": "experience|work experience|work history|employment history|professional experience"
    "|berufserfahrung|erfahrung|werdegang|experiencia|experiencia laboral|experiencia profesional|工作经验"
    "|工作经历|经验|experiences|experience entries|employments|positions",
    "skills": "skills|skill|skill set|key skills|primary skills|secondary skills|technical skills|top skills"
    "|competencies|technologies|keywords|kenntnisse|fähigkeiten|kompetenzen|fachkenntnisse|it kenntnisse"
    "|qualifikationen|habilidades|competencias|aptitudes|conocimientos|技能|专业技能|技能标签|技能特长",
    "years_experience": "years experience|years of experience|total years of experience|experience years"
    "|experience in years|experience yrs|yrs experience|years exp|total experience|years|yoe|berufserfahrung jahre"
    "|berufserfahrung in jahren|jahre berufserfahrung|jahre erfahrung|berufsjahre|años de experiencia"
    "|años experiencia|experiencia años|工作年限|工作经验年|经验年限|工龄",
    "city": "city|current city|town|location city|address city|stadt|wohnort|ort|ciudad|localidad|población"
    "|municipio|城市|所在城市|现居城市|location|current location|candidate location|standort|ubicación"
    "|现居住地|现居地|居住地|所在地|primary location",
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
    "|last login|letzte aktivität|zuletzt aktiv|última actividad|最近活跃|最近活跃时间|最后活跃时间"
    "|last interaction at",
    "updated_at": "updated at|updated|updated on|last updated|date updated|last modified|date last modified"
    "|modified|modified time|date modified|aktualisiert am|geändert am|zuletzt geändert|letzte änderung"
    "|última actualización|fecha de actualización|fecha de modificación|更新时间|更新日期|最后更新时间",
    "tags": "tags|labels|schlagwörter|etiquetas|标签",
    "do_not_contact": "do not contact|don't contact|dnc|no contact|do not contact flag|nicht kontaktieren"
    "|kontaktsperre|kein kontakt|no contactar|请勿联系|勿联系|不要联系|禁止联系",
    "opt_out": "opt out|opted out|has opted out|opt out date|opted out at|email opt out|contact opt out"
    "|marketing opt out|unsubscribed|unsubscribe|unsubscribed at|do not call|do not email|consent withdrawn"
    "|consent revoked|blacklisted|blocklisted|widerspruch|werbewiderspruch|abgemeldet|gesperrt|sperrvermerk"
    "|einwilligung widerrufen|nicht anrufen|no llamar|dado de baja|consentimiento revocado|退订|已退订"
    "|免打扰|拒绝联系|黑名单",
    "opt_in": "opt in|opted in|email opt in|contact opt in|marketing opt in|ok to contact|okay to contact"
    "|can contact|may contact|contactable|contact allowed|permission to contact|can email|consent"
    "|consent given|has consent|consent status|consent to contact|contact consent|gdpr consent"
    "|data protection contact allowed|einwilligung|einwilligung erteilt|dsgvo einwilligung|kontakt erlaubt"
    "|kontakterlaubnis|darf kontaktiert werden|consentimiento|consentimiento rgpd|permite contacto"
    "|acepta contacto|se puede contactar|同意联系|允许联系|可联系|是否同意联系",
    "consent_until": "consent until|consent valid until|consent expires|consent expires at"
    "|consent expires on|consent expiry|consent expiry date|consent expiration|consent expiration date"
    "|consent end|consent end date|gdpr consent until|gdpr consent expiry|gdpr consent expires|gdpr expiry"
    "|gdpr expiry date|data protection contact expires at|data protection store expires at|retain until"
    "|retention until|einwilligung bis|einwilligung gültig bis|ablauf der einwilligung|einwilligung läuft ab"
    "|speichern bis|consentimiento hasta|consentimiento válido hasta|caducidad del consentimiento"
    "|vencimiento del consentimiento|fin del consentimiento|同意有效期|同意有效期至|同意截止日期|授权有效期"
    "|授权有效期至|授权截止日期|授权到期日",
    "visible_to": "visible to|visible to groups|restricted to|access groups|sichtbar für|visible para"
    "|可见范围|可见组",
}

JOBS = {
    "id": f"{JOB_ID}|id|{JOB_CODE}|reference|ref|referencia|kennung|编号",
    "title": "job title|job name|posting title|position title|requisition title|vacancy title|stellentitel"
    "|stellenbezeichnung|jobtitel|título del puesto|nombre del puesto|职位名称|岗位名称|title|titel|título"
    "|position|role|job|vacancy|stelle|puesto|cargo|vacante|oferta|职位|岗位|name|text",
    "description": "job description|description|description plain|full description|job summary|summary"
    "|content|posting|responsibilities|duties|requirements|job requirements|qualifications|skills"
    "|required skills|stellenbeschreibung|beschreibung|aufgaben|anforderungen|profil|descripción del puesto"
    "|descripción|funciones|responsabilidades|requisitos|职位描述|岗位描述|描述|岗位职责|工作职责|任职要求"
    "|职位要求",
    "city": "city|job city|location city|stadt|arbeitsort|einsatzort|ort|ciudad|localidad|城市|工作城市"
    "|location|job location|work location|location name|categories location|office|offices|standort"
    "|ubicación|lugar de trabajo|工作地点|地点",
    "status": "job status|requisition status|status|estado|状态|职位状态",
    "closed_at": "closed at|closed on|closed|date closed|closed date|filled at|filled on|geschlossen am"
    "|besetzt am|cerrada el|关闭时间|关闭日期",
    "filters": "filters",
    **{field: CANDIDATES[field] for field in ("region", "country", "lat", "lon", "remote", "updated_at")},
}

APPLICATIONS = {
    "job_id": f"{JOB_ID}|jobs id|{JOB_CODE}",
    "candidate_id": PERSON_ID,
    "email": CANDIDATES["email"],
    "stage": "stage|current stage|stage name|application stage|pipeline stage|hiring stage|last stage"
    "|final stage|furthest stage|current interview stage|milestone|step|action|phase|stufe|schritt"
    "|bewerbungsphase|etapa|fase|etapa actual|阶段|当前阶段|招聘阶段|环节",
    "status": "application status|outcome|result|decision|disposition|status|candidate status|state"
    "|bewerbungsstatus|ergebnis|estado|estado de la candidatura|resultado|状态|应聘状态|申请状态|结果",
    "applied_at": "applied at|applied on|applied|date applied|applied date|application date|apply date"
    "|date of application|submitted at|submitted on|beworben am|bewerbungsdatum|bewerbungseingang"
    "|eingangsdatum|fecha de solicitud|fecha de postulación|fecha de aplicación|fecha de candidatura"
    "|fecha de inscripción|申请时间|申请日期|投递时间|投递日期|应聘时间|应聘日期|created at|created on"
    "|created|date|at|timestamp|datum|fecha|日期|时间",
    "stage_at": "stage at|stage date|stage changed at|stage changed|stage entered at|moved at|status date"
    "|status changed at|decided at|decision date|statusdatum|entschieden am|fecha de etapa|fecha de estado"
    "|fecha de decisión|阶段时间|状态更新时间|last activity at|last activity|updated at|last updated"
    "|geändert am|última actualización|更新时间",
    "interviewed_at": "interviewed at|interviewed on|interview date|gespräch am|gesprächsdatum"
    "|fecha de entrevista|面试时间|面试日期",
    "rejected_at": "rejected at|rejected on|rejection date|date rejected|disqualified at|abgelehnt am"
    "|abgesagt am|absagedatum|fecha de rechazo|fecha de descarte|淘汰时间|拒绝时间",
    "hired_at": "hired at|hired on|hire date|date hired|eingestellt am|einstellungsdatum"
    "|fecha de contratación|录用时间|录用日期",
    "rejected": "rejected|is rejected|disqualified|abgelehnt|descartado|是否淘汰",
    "hired": "hired|is hired|eingestellt|contratado|是否录用",
    "reason": "rejection reason|reject reason|reason for rejection|disqualification reason"
    "|disposition reason|archive reason|reason|absagegrund|ablehnungsgrund|grund|motivo de rechazo"
    "|motivo del rechazo|motivo de descarte|motivo|淘汰原因|拒绝原因|原因",
    "actor": "actor|decided by|rejected by|recruiter|recruiter name|bearbeiter|reclutador|招聘负责人",
}
