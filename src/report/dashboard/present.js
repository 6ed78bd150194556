// Which revisions tell how things stand now.
"use strict";

// A track that has missed this many newer runs of another is no longer in use.
const RUNS_TO_RETIRE = 3;

// Commits are ordered by when any machine first ran them.
const firstRuns = new Map([...revisions].reverse().map(({ commit, order }) => [commit, order]));
const age = ({ commit, order }) => (commit ? firstRuns.get(commit) : order);
const architecture = ({ facts }) => facts.machine.os.split(" ").at(-1);

// Hosted runners draw from several CPU models, so a newer commit on any of them takes over at once.
function takesOver(newer, older) {
  const alike =
    architecture(newer) === architecture(older) && isEmulated(newer) === isEmulated(older);
  return alike && newer.track.label === older.track.label && newer.commit && older.commit;
}

function isOutdated(revision) {
  return tracks.some((track) => {
    const newer = track.revisions.filter((other) => age(other) > age(revision));
    if (track === revision.track) return false;
    return newer.length >= RUNS_TO_RETIRE || newer.some((other) => takesOver(other, revision));
  });
}

const newestRevisions = tracks.map((track) => track.revisions.at(-1));
const presentRevisions = newestRevisions.filter(
  (revision) => revision === revisions.at(-1) || !isOutdated(revision),
);
