// A channel that runs unattended: a few games of each match in turn, and only those in play while there are any.

const GAMES_IN_A_TURN = 3;

const viewer = document.querySelector("replay-viewer");
const programme = document.getElementById("programme");
const lastShown = new Map(); // by source: when its turn began
const nextGame = new Map();
let gamesLeft = 0;
let isChosen = false; // by a visitor, and so not cut short for a match in play

const source = () => viewer.getAttribute("src");
const choices = (filter = "") => [...programme.querySelectorAll(`button${filter}`)];

function mark() {
  for (const choice of choices()) choice.ariaCurrent = String(choice.dataset.src === source());
}

function show(choice, chosen = false) {
  if (!choice) return;
  const { src } = choice.dataset;
  [gamesLeft, isChosen] = [GAMES_IN_A_TURN, chosen];
  lastShown.set(src, performance.now());
  viewer.dataset.firstGame = nextGame.get(src) ?? 0;
  if (source() !== src) viewer.setAttribute("src", src);
  mark();
}

function moveOn() {
  const live = choices("[data-live]");
  const shownAt = (choice) => lastShown.get(choice.dataset.src) ?? 0;
  // The programme has the newest first, and the sort keeps that order among the unseen.
  show((live.length ? live : choices()).sort((one, other) => shownAt(one) - shownAt(other))[0]);
}

viewer.addEventListener("gameended", ({ detail }) => {
  nextGame.set(source(), detail.game + 1);
  const live = choices("[data-live]").map((choice) => choice.dataset.src);
  if (--gamesLeft <= 0 || (!isChosen && live.length && !live.includes(source()))) moveOn();
});
programme.addEventListener("click", (event) => show(event.target.closest("button"), true));
document.addEventListener("renewed", () => (source() ? mark() : moveOn()));
moveOn();
