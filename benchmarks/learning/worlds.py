"""Three kinds of simulated recruiter, so that no figure rests on one."""

from dataclasses import replace

import numpy as np

from talentloop.retrain.simulation.recruiters import Deed, Recruiters, Taste

WORLDS = ("pipeline", "clicks", "broad")
CLICKS = (0.05, 0.15, 0.4, 0.7, 0.9)
SHORTLISTS = (0.02, 0.1, 0.3, 0.6, 0.9)


class Clickers(Recruiters):
    """They click and shortlist with a chance that depends on the grade, and sometimes click on anybody."""

    def review(self, liking, page, random):
        grades, deeds = np.clip(liking[page], 0, 4).astype(int), []
        seen = random.random(len(page)) < (1.0 + np.arange(len(page))) ** -self.taste.position_exponent
        for place in np.flatnonzero(seen).tolist():
            click, shortlist, reject = random.random(3)
            if click < CLICKS[grades[place]]:
                deeds.append(Deed(place, "click", 0))
                if shortlist < SHORTLISTS[grades[place]]:
                    deeds.append(Deed(place, "shortlist", 0))
                elif grades[place] < 2 and reject < 0.5:
                    deeds.append(Deed(place, "reject", 0))
        return deeds


def recruiters(world: str, people) -> Recruiters:
    if world == "pipeline":
        return Recruiters(people)
    taste = Taste(1.0, 10, years=1.8, activity=1.0, loyalty=0, employer=0, flair=0.1, position_exponent=0.8)
    return Clickers(people, taste if world == "clicks" else replace(taste, skills=0.5, related=1.0))
