// Where this tab has been in Sentence. It outlives a reload.
import { server } from "./connection.js";
import { recall, remember } from "./memory.js";

const LONGEST = 1000; // Sentences that each list keeps.

// A place is a word's position, its sentence's number, and the edition of the text that has it there.
// In another edition, only the number is still of use.
export function request({ position, number, edition = server.edition }) {
  return edition === server.edition ? { position } : { number };
}

export class Trail {
  place = null;
  seen = []; // The first positions of the sentences that were left, for going back.
  passed = []; // Of those that were confirmed or skipped, so that others come first.

  constructor() {
    const { place = null, seen = [], passed = [] } = recall("trail") ?? {};
    this.place = place;
    if (place?.edition === server.edition) Object.assign(this, { seen, passed });
  }

  arrive(place) {
    this.place = place;
    remember("trail", this);
  }

  leave(start) {
    this.seen = [...this.seen, start].slice(-LONGEST);
  }

  pass(start) {
    this.passed = [...this.passed.filter((other) => other !== start), start].slice(-LONGEST);
  }
}
