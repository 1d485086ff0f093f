// A channel that runs unattended: a few games of one match, and then the best one that it has not shown yet.

const GAMES_IN_A_TURN = 3;

const viewer = document.querySelector("replay-viewer");
const programme = document.getElementById("programme");
const lastShown = new Map(); // by source
let gamesLeft = 0;

const choices = () => [...programme.querySelectorAll("button")];

function mark() {
  for (const choice of choices()) choice.ariaCurrent = String(choice.dataset.src === viewer.getAttribute("src"));
}

function show(choice, games) {
  if (!choice) return;
  gamesLeft = games;
  lastShown.set(choice.dataset.src, performance.now());
  if (viewer.getAttribute("src") !== choice.dataset.src) viewer.setAttribute("src", choice.dataset.src);
  mark();
}

function moveOn() {
  // The programme has those in play first, and then the newest. The sort keeps that order among the unseen.
  const shownAt = (choice) => lastShown.get(choice.dataset.src) ?? 0;
  show(choices().sort((one, other) => shownAt(one) - shownAt(other))[0], GAMES_IN_A_TURN);
}

programme.addEventListener("click", (event) => show(event.target.closest("button"), Infinity));
viewer.addEventListener("gameended", () => --gamesLeft > 0 || moveOn());
document.addEventListener("renewed", () => (viewer.getAttribute("src") ? mark() : moveOn()));
moveOn();
