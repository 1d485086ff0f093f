// Events and rulings in words.

export const SEAT_COLOURS = ["blue", "orange"];

export const seconds = (time, decimals = 2) => `${time.toFixed(decimals)} s`;

/** "frame_hit" as "Frame hit". */
export const spelled = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export function eventLabel(event, sheet, sport) {
  const who = event.kind === "ruling" ? "" : sheet.entrants[event.seat];
  return [seconds(event.time), who, sport.describe(event)].filter(Boolean).join(" · ");
}

/** A finished game's headline and reason, and the seat whose colour they take. */
export function ruling(tape, sheet, sport) {
  const { winner, ending } = tape;
  const alone = sheet.seats.length === 1;
  if (alone) {
    const last = tape.events.findLast((event) => event.seat === 0 && event.kind !== "ruling");
    const headline = tape.forfeit || !last ? spelled(ending) : `${sport.describe(last)} at ${seconds(last.time)}`;
    return { seat: 0, headline, reason: `${sheet.entrants[0]} ${tape.forfeit ? "forfeited" : "flew alone"}.` };
  }
  const decided = winner !== null;
  const headline = decided ? `${sheet.entrants[winner]} wins` : tape.forfeit ? "Nobody wins" : "Draw";
  const forfeit = `${decided ? sheet.entrants[1 - winner] : "Both"} forfeited: ${ending.replaceAll("_", " ")}.`;
  const meaning = Object.hasOwn(sheet.endings, ending) ? sheet.endings[ending] : ending;
  return { seat: winner, headline, reason: tape.forfeit ? forfeit : spelled(meaning.replace(/^A draw: /, "")) };
}
