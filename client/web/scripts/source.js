// Where a study's data comes from: the page itself in a report, the server in the dashboard. Both
// have `study`, `trials` and `insights`, and a trial's details().

const NO_INSIGHTS = { advice: [], importance: [], front: [] };

const isUnfinished = (trial) => trial.state === "running" || trial.state === "queued";

class ReportSource {
  constructor({ study, trials, insights, details, written }) {
    Object.assign(this, { study, trials, insights, logs: details, written });
  }

  now() {
    return this.written;
  }

  async details(number) {
    return this.logs[number];
  }
}

async function fetchFeed(feed, query = {}) {
  const response = await fetch(`${feed}?${new URLSearchParams(query)}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// A finished trial changes only with the constraints, so most refreshes read only the others.
class LiveSource {
  // Insights cost the daemon real work, so they get at most this share of the time.
  static INSIGHT_SHARE = 0.05;
  // Beyond this, reading whole pages again is quicker.
  static MOST_SINGLE_READS = 50;

  constructor(name) {
    this.name = name;
  }

  now() {
    return Date.now() / 1000;
  }

  read(feed, number = 0) {
    return fetchFeed(feed, { study: this.name, number });
  }

  details(number) {
    return this.read("details", number);
  }

  // Whether anything but the study's clock may have changed.
  async refresh() {
    const study = await this.read("study");
    const gist = (each) => JSON.stringify({ ...each, seconds: 0 });
    const hasChanged = study.counts.running > 0 || gist(study) !== gist(this.study);
    const basis = (each) => JSON.stringify([each?.created, each?.spec.constraints]);
    if (basis(study) !== basis(this.study)) {
      Object.assign(this, { trials: [], insights: NO_INSIGHTS, insightsOf: null, insightsDue: 0 });
    }
    if (hasChanged) await this.readTrials();
    this.study = study;
    return hasChanged;
  }

  async readTrials() {
    if (this.trials.filter(isUnfinished).length > LiveSource.MOST_SINGLE_READS) {
      this.trials = this.trials.slice(0, this.trials.findIndex(isUnfinished));
    }
    for (const [index, trial] of this.trials.entries()) {
      if (!isUnfinished(trial)) continue;
      this.trials[index] = (await this.read("trial", trial.trial))[0] ?? trial;
    }
    for (;;) {
      const page = await this.read("trials", this.trials.length);
      if (!page.length) return;
      this.trials.push(...page);
    }
  }

  async refreshInsights() {
    const basis = JSON.stringify([this.study.counts, this.study.spec]);
    const start = performance.now();
    if (basis === this.insightsOf || start < this.insightsDue) return false;
    this.insights = await this.read("insights");
    this.insightsOf = basis;
    this.insightsDue = start + (performance.now() - start) / LiveSource.INSIGHT_SHARE;
    return true;
  }
}
