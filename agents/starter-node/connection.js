// One gRPC connection to a league's server, and what to do when it breaks.

import { X509Certificate, createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import tls from "node:tls";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const CHANNEL_OPTIONS = {
  "grpc.keepalive_time_ms": 6000,
  "grpc.keepalive_timeout_ms": 4000,
  // The match clock runs while we are away, so redial much sooner than gRPC would.
  "grpc.initial_reconnect_backoff_ms": 100,
  "grpc.max_reconnect_backoff_ms": 1000,
  "grpc.enable_http_proxy": 0,
};

const RETRY_MILLISECONDS = new Map([
  [grpc.status.RESOURCE_EXHAUSTED, 1000],
  [grpc.status.UNAVAILABLE, 100],
  // grpc-js reports a stream that was reset as one of these.
  [grpc.status.CANCELLED, 100],
  [grpc.status.INTERNAL, 100],
]);

/** A failure that needs no stack trace. */
export class ArenaError extends Error {}

export class Connection {
  #options;
  #lobby;
  #matches;
  #metadata = new grpc.Metadata();

  /** `options` are `{ token, pin, plaintext }`. With a pin, this waits until the server can be reached. */
  static async open(address, options) {
    const services = loadServices();
    return new Connection(address, options, services, await security(address, options));
  }

  constructor(address, options, { LobbyService, MatchService }, { credentials, overrides }) {
    this.#options = options;
    this.#metadata.set("authorization", `Bearer ${options.token}`);
    this.#lobby = new LobbyService(address, credentials, { ...CHANNEL_OPTIONS, ...overrides });
    this.#matches = new MatchService(address, credentials, { channelOverride: this.#lobby.getChannel() });
  }

  /** A second connection, with the same token and trust. */
  to(address, giveUp) {
    return Connection.open(address, { ...this.#options, giveUp });
  }

  join() {
    return this.#lobby.join(this.#metadata);
  }

  play() {
    return this.#matches.play(this.#metadata);
  }

  practice(opponent) {
    return promisify(this.#lobby.practice).call(this.#lobby, { opponent }, this.#metadata);
  }

  close() {
    this.#lobby.close();
  }
}

/** Repeats `attempt` until it returns, or fails in a way that trying again cannot mend, or `giveUp(error)` is true. */
export async function persist(attempt, giveUp = () => false) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!RETRY_MILLISECONDS.has(error.code) || giveUp(error)) throw error;
      await sleep(RETRY_MILLISECONDS.get(error.code));
    }
  }
}

export function explain(error) {
  if (error.details !== undefined) return `${error.details} (${grpc.status[error.code]})`;
  return error instanceof ArenaError ? error.message : error.stack;
}

function loadServices() {
  const folder = process.env.ARENA_PROTO ?? fileURLToPath(new URL("../../proto", import.meta.url));
  const files = ["arena/v1/lobby.proto", "arena/v1/match.proto"];
  if (!files.every((file) => existsSync(join(folder, file)))) {
    throw new ArenaError(`The protocol is not in ${folder}. Set ARENA_PROTO to the folder that holds arena/v1.`);
  }
  const definition = loadSync(files, { includeDirs: [folder], longs: Number, defaults: true });
  return grpc.loadPackageDefinition(definition).arena.v1;
}

async function security(address, { pin, plaintext, giveUp }) {
  const [, bracketed, name, port] = /^(?:\[(.+)\]|([^:/]+)):(\d+)$/.exec(address) ?? [];
  if (!(port > 0 && port < 65536)) throw new ArenaError(`An address is HOST:PORT, not "${address}".`);
  const host = bracketed ?? name;
  if (pin) return pinned(host, Number(port), pin, giveUp);
  const loopback = host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
  return { credentials: plaintext || loopback ? grpc.credentials.createInsecure() : grpc.credentials.createSsl() };
}

// Node never calls checkServerIdentity for a certificate that no authority vouches for, so turning off
// rejectUnauthorized would accept anyone. Instead, fetch the certificate, check it, and make it the only authority.
async function pinned(host, port, pin, giveUp) {
  const mismatch = ({ raw }) => {
    const found = `sha256:${createHash("sha256").update(raw).digest("hex")}`;
    return found === pin ? undefined : new ArenaError(`The server's certificate is ${found}, not the one pinned.`);
  };
  const servername = isIP(host) ? "arena" : host; // TLS does not allow an IP address here
  const certificate = await fetchCertificate({ host, port, servername }, giveUp);
  if (mismatch(certificate)) throw mismatch(certificate);
  const authority = Buffer.from(certificate.toString());
  const checkServerIdentity = (_name, presented) => mismatch(presented);
  return {
    credentials: grpc.credentials.createSsl(authority, null, null, { checkServerIdentity }),
    overrides: { "grpc.ssl_target_name_override": servername },
  };
}

async function fetchCertificate(server, giveUp = () => false) {
  for (let attempt = 0; ; attempt++) {
    const socket = tls.connect({ ...server, ALPNProtocols: ["h2"], rejectUnauthorized: false });
    try {
      await once(socket, "secureConnect", { signal: AbortSignal.timeout(10_000) });
      return new X509Certificate(socket.getPeerCertificate().raw);
    } catch (error) {
      if (giveUp()) throw new ArenaError(`No TLS connection to ${server.host} (${error.code}).`);
      if (attempt === 0) console.error(`No TLS connection to the server (${error.code}). Trying again.`);
    } finally {
      socket.destroy();
    }
    await sleep(1000);
  }
}
