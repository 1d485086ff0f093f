// Stays online in a league (LobbyService) and plays every match that it assigns.

import grpc from "@grpc/grpc-js";

import { ArenaError, explain, persist } from "./connection.js";
import { Seat, summarize } from "./seat.js";

export class Lobby {
  #connection;
  #agent;
  #stream;
  #welcome;
  #matchesByTicket = new Map(); // finished ones too: an assignment that is sent again can cross with its Result
  #failures = 0; // since the last Welcome
  #leaving = false;
  #closed = false;

  /** `agent` is `{ createPolicy, version, matches }`. */
  constructor(connection, agent) {
    this.#connection = connection;
    this.#agent = agent;
  }

  /** Returns after the server's Goodbye, and throws if it refuses us or is gone for good. */
  async attend() {
    try {
      await persist(
        () => this.#join(),
        (error) => this.#giveUp(error),
      );
    } finally {
      this.#closed = true;
      await Promise.all(this.#matchesByTicket.values());
    }
  }

  /** Takes no new matches. `attend` returns when those in play are over. */
  leave() {
    this.#leaving = true;
    this.#stream?.write({ leave: {} });
  }

  async #join() {
    const { version, matches } = this.#agent;
    const stream = (this.#stream = this.#connection.join());
    try {
      stream.write({ hello: { version, matches, leaving: this.#leaving } });
      for await (const { welcome, assignment, notice, goodbye } of stream) {
        if (welcome) this.#greet(welcome);
        if (assignment && !this.#matchesByTicket.has(assignment.ticket)) {
          this.#matchesByTicket.set(assignment.ticket, this.#play(assignment));
        }
        if (notice) console.error(notice.text);
        if (goodbye) return console.error(goodbye.reason);
      }
      throw new ArenaError("The server closed the lobby without a goodbye.");
    } finally {
      this.#stream = undefined;
      stream.cancel();
    }
  }

  #greet(welcome) {
    const { league, entrant, scenario } = (this.#welcome = welcome);
    this.#failures = 0;
    console.error(`Joined ${league} (${scenario.name}) as ${entrant}, version ${this.#agent.version}.`);
  }

  #giveUp(error) {
    this.#failures++;
    if (this.#leaving && !this.#welcome) return true;
    // One more try tells a cut connection from a server that is gone.
    if (this.#welcome?.transient && this.#failures > 1 && error.code === grpc.status.UNAVAILABLE) return true;
    if (this.#failures === 1) console.error(`Offline: ${explain(error)}. Trying again.`);
    return false;
  }

  async #play(assignment) {
    try {
      const result = await new Seat(assignment, this.#agent.createPolicy).play(this.#connection, () => this.#closed);
      console.log(`Match ${assignment.match} ${summarize(result)}`);
    } catch (error) {
      console.error(`Match ${assignment.match} was broken off: ${explain(error)}`);
    }
  }
}
