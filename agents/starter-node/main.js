// The command line.

import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";

import { ArenaError, Connection, explain } from "./connection.js";
import { Lobby } from "./lobby.js";
import { Seat, summarize } from "./seat.js";

const USAGE = `Usage: ARENA_TOKEN=TOKEN node main.js [HOST:PORT] [options]

Plays in a league until it ends. The address can also come from ARENA_ADDRESS.

  --pin sha256:HEX    Use TLS, and trust only the certificate with this hash.
  --plaintext         No TLS, even beyond loopback.
  --policy FILE       The module that exports createPolicy. [default: policy.js]
  --version NAME      What the standings call the policy. [default: a hash of its file]
  --matches N         How many to play at once. [default: 1]
  --practice AGENT    Play one unrated match against a house agent, such as house:pro.`;

const OPTIONS = {
  pin: { type: "string" },
  plaintext: { type: "boolean" },
  policy: { type: "string", default: fileURLToPath(new URL("policy.js", import.meta.url)) },
  version: { type: "string" },
  matches: { type: "string", default: "1" },
  practice: { type: "string" },
  help: { type: "boolean" },
};

function parseCommandLine() {
  try {
    const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
    if (positionals.length > 1) throw new Error(`Unexpected argument '${positionals[1]}'.`);
    return { ...values, address: positionals[0] ?? process.env.ARENA_ADDRESS, token: process.env.ARENA_TOKEN?.trim() };
  } catch (error) {
    throw new ArenaError(`${error.message}\n\n${USAGE}`);
  }
}

function check({ address, token, pin, plaintext, matches, policy }) {
  if (!address) throw new ArenaError(USAGE);
  if (!token) throw new ArenaError("Set ARENA_TOKEN to the token that the organizer gave you.");
  if (pin !== undefined && !/^sha256:[0-9a-f]{64}$/.test(pin)) {
    throw new ArenaError("A pin is sha256: and then 64 lower-case hexadecimal digits.");
  }
  if (pin && plaintext) throw new ArenaError("--pin needs TLS, so it cannot go with --plaintext.");
  if (!/^[1-9]\d*$/.test(matches)) throw new ArenaError("--matches takes a whole number, from 1.");
  if (!existsSync(policy)) throw new ArenaError(`There is no file ${policy}.`);
}

async function loadAgent({ policy, version, matches }) {
  const { createPolicy } = await import(pathToFileURL(policy));
  if (typeof createPolicy !== "function") throw new ArenaError(`${policy} does not export a function createPolicy.`);
  version ??= createHash("sha256").update(readFileSync(policy)).digest("hex").slice(0, 12);
  return { createPolicy, version, matches: Number(matches) };
}

async function practise(connection, agent, opponent) {
  const { assignment } = await connection.practice(opponent);
  console.log(`Practice ${summarize(await new Seat(assignment, agent.createPolicy).play(connection))}`);
}

async function compete(connection, agent) {
  const lobby = new Lobby(connection, agent);
  process.once("SIGINT", () => {
    console.error("Leaving after the matches in play. Press Ctrl-C again to quit now and forfeit them.");
    lobby.leave();
  });
  await lobby.attend();
}

async function main() {
  const options = parseCommandLine();
  if (options.help) return console.log(USAGE);
  check(options);
  const agent = await loadAgent(options);
  const connection = await Connection.open(options.address, options);
  try {
    await (options.practice ? practise(connection, agent, options.practice) : compete(connection, agent));
  } finally {
    connection.close();
  }
}

main().catch((error) => {
  console.error(explain(error));
  process.exitCode = 1;
});
