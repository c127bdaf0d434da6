// What has become of each part, by the cues of Kiln's timeline and by the game's blows.
// It only goes forward. To go back, it starts again and replays both.

// The kinds of cue. The fourth is an impact.
const [LOSES, LEAVES, LANDS] = [0, 1, 2];
// What is due this soon has happened, so that rounding does not put it off.
const SOON = 1e-6;

export class PartStates {
  /** What has happened since the effect last emptied these. An impact is its number and its part. */
  changed = new Set();
  fallen = [];
  impacts = [];

  #data;
  #exportedLevels;

  // What the game has done: each health that it has set, the second at which it set a part's to 0, and its blows, each
  // with a time and what each part loses.
  #setHealths = new Map();
  #ends = new Map();
  #blows = [];

  #time = 0;
  #cuedSeconds = 0;
  #nextCue = 0;
  // The blows that a seek has put in the future, with the earliest last.
  #coming = [];
  // These hold only the parts that something has happened to. A stage is "flying", "landed" or "dropped".
  #left = new Map();
  #timedLosses = new Map();
  #stages = new Map();
  #fallStarts = new Map();
  // The parts that have gone or come back since support was last looked for.
  #unsettled = [];
  // Until the game destroys a part, only the baked collapse brings any down.
  #isDisturbed = false;

  /** A cue is four numbers: a time, a part, a kind and a value. With no Support, `grounded` is empty. */
  constructor(data, exportedLevels) {
    this.#data = data;
    this.#exportedLevels = exportedLevels;
  }

  /** The byte from which the shader takes the timed damage. */
  level(part) {
    const left = this.#gameHealth(part);
    return left > 0 ? Math.max(Math.floor(255 * left + 1e-4), 1) : 0;
  }

  health(part) {
    const left = this.level(part) / 255 - (this.#timedLosses.get(part) ?? 0);
    return left >= 1e-4 ? Math.min(left, 1) : 0;
  }

  /** The spot that a part is in, or -1 if it is destroyed or on its way. */
  spot(part) {
    const stage = this.#stages.get(part);
    return stage === "flying" || stage === "dropped" || this.health(part) === 0 ? -1 : this.lastSpot(part);
  }

  lastSpot(part) {
    return this.#stages.get(part) === "landed" ? part + this.#data.roots.length - 1 : part;
  }

  /** The second at which the game let a part fall, or -1. */
  fallStart(part) {
    return this.#fallStarts.get(part) ?? -1;
  }

  /** Blows follow `time`, and cues follow `cuedSeconds`, which can lag behind it. */
  advance(time, cuedSeconds) {
    this.#time = time;
    this.#cuedSeconds = cuedSeconds;
    for (;;) {
      const moment = this.#data.cues[this.#nextCue] ?? Infinity;
      const cueAt = moment <= cuedSeconds + SOON ? moment + time - cuedSeconds : Infinity;
      const blowAt = this.#coming.at(-1)?.time ?? Infinity;
      if (blowAt <= time + SOON && blowAt < cueAt) {
        this.#land(this.#coming.pop());
      } else if (cueAt < Infinity) {
        this.#followCues(moment);
        this.#settle(cueAt);
      } else {
        return;
      }
    }
  }

  /** What it passes on the way is no news. */
  seek(seconds) {
    if (seconds < this.#time || this.#time !== this.#cuedSeconds) this.#startAgain(seconds);
    this.#advanceQuietly(seconds, seconds);
  }

  hurt(losses) {
    if (losses.size === 0) return;
    this.#blows.push({ time: this.#time, losses });
    this.#land(this.#blows.at(-1));
  }

  setHealth(part, value) {
    if (value > 0) {
      const stood = this.#stands(part);
      if (this.#left.delete(part)) this.#blows.forEach(({ losses }) => losses.delete(part));
      this.#ends.delete(part);
      this.#setHealths.set(part, Math.min(value, 1));
      this.#note(part, stood, true);
      this.#settle(this.#time);
    } else if (!this.#ends.has(part)) {
      this.#ends.set(part, this.#time);
      this.#land({ time: this.#time, losses: [[part, 1]] });
    }
  }

  repair() {
    for (const part of this.#setHealths.keys()) this.changed.add(part);
    this.#setHealths.clear();
    this.#ends.clear();
    this.#blows = [];
    this.#startAgain(this.#time);
    this.#advanceQuietly(this.#time, this.#cuedSeconds);
  }

  #advanceQuietly(time, cuedSeconds) {
    this.advance(time, cuedSeconds);
    this.fallen = [];
    this.impacts = [];
  }

  #startAgain(seconds) {
    for (const record of [this.#left, this.#timedLosses, this.#stages, this.#fallStarts]) {
      for (const part of record.keys()) this.changed.add(part);
      record.clear();
    }
    this.#nextCue = 0;
    this.#isDisturbed = false;
    this.#coming = [...this.#blows];
    for (const [part, end] of this.#ends) {
      const time = Math.min(end, seconds);
      this.#ends.set(part, time);
      this.#coming.push({ time, losses: [[part, 1]] });
    }
    this.#coming.sort((a, b) => a.time - b.time).reverse();
  }

  #gameHealth(part) {
    return this.#left.get(part) ?? this.#setHealths.get(part) ?? this.#exportedLevels[part] / 255;
  }

  #stands(part) {
    return !this.#stages.has(part) && this.health(part) > 0;
  }

  #note(part, stood, isByGame) {
    this.changed.add(part);
    if (stood === this.#stands(part)) return;
    this.#unsettled.push(part);
    this.#isDisturbed ||= isByGame;
  }

  #land({ time, losses }) {
    for (const [part, loss] of losses) {
      const stood = this.#stands(part);
      const left = this.#gameHealth(part) - loss;
      // Three blows of a third must not leave a sliver alive.
      this.#left.set(part, left > 1e-6 ? Math.min(left, 1) : 0);
      this.#note(part, stood, true);
    }
    this.#settle(time);
  }

  #followCues(moment) {
    const { cues } = this.#data;
    for (; cues[this.#nextCue] === moment; this.#nextCue += 4) {
      const [, part, kind, value] = cues.subarray(this.#nextCue, this.#nextCue + 4);
      const stood = this.#stands(part);
      if (kind === LOSES) {
        this.#timedLosses.set(part, value);
        // The game's blows may have left it too little to live through this.
        this.#note(part, stood, this.#left.has(part) || this.#setHealths.has(part));
      } else if (this.#fallStarts.has(part)) {
        continue;
      } else if (kind === LEAVES || kind === LANDS) {
        this.#stages.set(part, kind === LEAVES ? "flying" : "landed");
        this.#note(part, stood, false);
      } else if (this.health(part) > 0) {
        this.impacts.push([value, part]);
      }
    }
  }

  #neighbours(part) {
    const { neighbours, first_neighbours } = this.#data;
    return neighbours.subarray(first_neighbours[part], first_neighbours[part + 1]);
  }

  /** Drops what has lost its support. Only the parts next to a change can have. */
  #settle(seconds) {
    if (this.#isDisturbed && this.#data.grounded.length > 0) {
      const held = new Set();
      for (const part of this.#unsettled) {
        for (const first of [part, ...this.#neighbours(part)]) this.#holdOrDrop(first, held, seconds);
      }
    }
    this.#unsettled = [];
  }

  /** Follows bonds until it finds a part that is held. If there is none, all that it has met fall. */
  #holdOrDrop(first, held, seconds) {
    if (held.has(first) || !this.#stands(first)) return;
    const met = new Set([first]);
    const waiting = [first];
    while (waiting.length > 0) {
      const part = waiting.pop();
      if (this.#data.grounded[part] || held.has(part)) {
        for (const own of met) held.add(own);
        return;
      }
      for (const other of this.#neighbours(part)) {
        if (met.has(other) || !this.#stands(other)) continue;
        met.add(other);
        waiting.push(other);
      }
    }
    for (const part of met) {
      this.#stages.set(part, "dropped");
      this.#fallStarts.set(part, Math.max(seconds, 0));
      this.changed.add(part);
      this.fallen.push(part);
    }
  }
}
