// The API's messages are written for programmers and operators. These are for recruiters.

const WAIT = "Try again in a moment. If it lasts, tell whoever runs talentloop for you.";
const WHOLE = {
  unreachable: "There is no connection to talentloop. Check your network, then try again.",
  unavailable: `talentloop is having trouble just now. ${WAIT}`,
  overloaded: `talentloop is very busy. ${WAIT}`,
  rate_limited: `talentloop is very busy. ${WAIT}`,
  error: `Something went wrong on our side. ${WAIT}`,
  expired: "These results are too old to continue. Search again.",
};
const FALLBACK = {
  not_found: "It is no longer here. It may have been erased, merged or closed.",
  forbidden: "Your key does not allow this. Ask whoever runs talentloop for you.",
  too_large: "It is too large. Try a shorter or smaller one.",
};
/** Parts of a request, by the word that names them in a message. The first that matches is the one blamed. */
const PARTS = [
  [/location|radius_km|\bcity\b|\bcountry\b/, "the location filter"],
  [/requirements/, "one of the requirements"],
  [/m(in|ax)_years/, "the years of experience"],
  [/filters|attribute/, "one of the filters"],
  [/job_description/, "the job description"],
  [/`like`|^like/, "one of the example people"],
  [/^text/, "the text in the search box"],
];
/** A command, a setting or a field's name. Quoted text is the recruiter's own, and so is an operator such as `AND`. */
const TECHNICAL = /`[^`]*[a-z]{2}[^`]*`|\b[a-z]+_[a-z_]+\b|^[a-z][\w.]*: /;

export function forRecruiters(code, message) {
  if (WHOLE[code]) return WHOLE[code];
  const plain = message.split(/(?<=[.!?])\s+|; (?=[\w.]+: )/).filter((sentence) => !TECHNICAL.test(sentence.replace(/'[^']*'|"[^"]*"/g, "")));
  if (plain.length && message.startsWith(plain[0])) return plain.join(" ");
  const [, part] = PARTS.find(([pattern]) => pattern.test(message)) ?? [];
  return part ? `There is a problem with ${part}. Change or remove it, then try again.` : (FALLBACK[code] ?? "That could not be used. Change it, then try again.");
}
