// A sport has `build(sheet, tape, palette)`, as stage.js describes, and `describe(event)`.

import * as formation from "./formation.js";
import * as generic from "./generic.js";
import * as racing from "./racing.js";
import * as volleyball from "./volleyball.js";

const SPORTS = new Map(Object.entries({ volleyball, racing, formation }));

export const sportNamed = (name) => SPORTS.get(name) ?? generic;
