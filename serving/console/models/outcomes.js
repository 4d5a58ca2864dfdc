// What came of each version's searches.

import { get } from "../shared/api.js";
import { count, duration, modelName, percent } from "../shared/format.js";
import { useLoad } from "../shared/loading.js";
import { html } from "../shared/preact.js";
import { Button, Loaded, Panel, Table } from "../shared/widgets.js";

const WEEKS = 12;
const FIGURES = [">Searches", ">Shortlist rate", ">To first shortlist", ">Hires"];

function figures({ searches, shortlist_rate: rate, hours_to_first_shortlist: hours, hires }) {
  return [count(searches), rate == null ? "–" : percent(rate), hours == null ? "–" : duration(hours * 3600), count(hires)];
}

export function Outcomes() {
  const outcomes = useLoad(() => get("outcomes", { weeks: WEEKS }));
  const show = ({ by_version: versions, by_week: weeks }) => {
    if (!versions.length) return html`<p class="muted padded">No search was made in the last ${WEEKS} weeks.</p>`;
    return html`
      <${Table} label="By version" headings=${["Version", ...FIGURES]} rows=${versions.map((row) => [modelName(row.version), ...figures(row)])} />
      <${Table} label="By week" headings=${["Week of", "Version", ...FIGURES]} rows=${weeks.toReversed().map((row) => [row.week, modelName(row.version), ...figures(row)])} />`;
  };
  const again = html`<${Button} look="small" busy=${outcomes.busy} onClick=${outcomes.reload}>Count again<//>`;
  return html`<${Panel} look="outcomes" title="Outcomes of the last ${WEEKS} weeks" aside=${again}><${Loaded} from=${outcomes} what="The outcomes" show=${show} /><//>`;
}
