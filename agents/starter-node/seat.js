// One seat of one match (MatchService). It outlives broken connections.

import { ArenaError, persist } from "./connection.js";
import { MalformedAction, decodeGames, encodeActions } from "./tensors.js";

const HOST_PATIENCE_MILLISECONDS = 120_000; // of silence. A lost host never says that the match is void.

export class Seat {
  #assignment;
  #createPolicy;
  #policy;
  #spec;
  // A resumed stream repeats what was unanswered. Keeping the replies means that the policy sees nothing twice.
  #readiness;
  #answer;
  #answeredSequence = 0;
  #heardAt = Date.now();

  constructor(assignment, createPolicy) {
    this.#assignment = assignment;
    this.#createPolicy = createPolicy;
  }

  /** Plays to the end and returns the Result. After a broken connection it resumes, unless `giveUp()` is true. */
  async play(connection, giveUp = () => false) {
    const { address } = this.#assignment;
    const isHopeless = () => giveUp() || (address && Date.now() - this.#heardAt > HOST_PATIENCE_MILLISECONDS);
    const elsewhere = address ? await connection.to(address, isHopeless) : undefined;
    try {
      return await persist(() => this.#converse((elsewhere ?? connection).play()), isHopeless);
    } finally {
      elsewhere?.close();
    }
  }

  async #converse(stream) {
    try {
      stream.write({ claim: { ticket: this.#assignment.ticket } });
      for await (const { briefing, tick, result } of stream) {
        this.#heardAt = Date.now();
        if (result) return result;
        if (briefing) stream.write((this.#readiness ??= await this.#prepare(briefing).catch(resignation)));
        if (tick) {
          if (tick.sequence !== this.#answeredSequence) this.#answer = await this.#act(tick).catch(resignation);
          this.#answeredSequence = tick.sequence;
          stream.write(this.#answer);
        }
      }
      throw new ArenaError("The server ended the match without a result.");
    } finally {
      stream.cancel();
    }
  }

  async #prepare({ scenario: { name, settingsJson, spec }, games, agentSeed }) {
    const settings = JSON.parse(settingsJson);
    this.#spec = spec;
    this.#policy = await this.#createPolicy({ sport: name, settings, spec, games, seed: agentSeed });
    return { ready: {} };
  }

  async #act(tick) {
    const games = decodeGames(tick, this.#spec);
    const rows = games.length;
    const values = encodeActions(await this.#policy(games), rows, this.#spec);
    return { actions: { sequence: tick.sequence, values } };
  }
}

function resignation(error) {
  console.error("Resigning:", error);
  const reason = error instanceof MalformedAction ? "REASON_MALFORMED_ACTION" : "REASON_CRASH";
  return { resignation: { reason, detail: String(error) } };
}

export function summarize({ opponent, wins, draws, losses, lossesByEnding, fault, meanLatencySeconds }) {
  const endings = Object.entries(lossesByEnding).map(([ending, games]) => `${games} ${ending}`);
  return [
    `against ${opponent}: won ${wins}, drew ${draws}, lost ${losses}${losses ? ` (${endings.join(", ")})` : ""}.`,
    `${(1000 * meanLatencySeconds).toFixed(1)} ms a tick.`,
    ...(fault ? [`Forfeited by ${fault}`] : []),
  ].join(" ");
}
