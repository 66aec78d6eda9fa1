// The video's size and sound: a column of its own, zooming into the picture, and muting.

import { $ } from "./page.js";

const MAX_ZOOM = 8;

export function setUpPicture({ video, sound }) {
  const media = $("media");
  $("mute").hidden = !sound;
  $("mute").onclick = () => ($("mute").ariaPressed = media.muted = !media.muted);
  if (!video) return;

  const enlarge = (large) =>
    ($("enlarge").ariaPressed = document.body.classList.toggle("large", large));
  document.body.style.setProperty("--aspect", media.videoWidth / media.videoHeight);
  $("enlarge").hidden = false;
  $("enlarge").onclick = media.ondblclick = () => enlarge();
  // An upright video would be a thin strip in the row above the signal.
  enlarge(media.videoHeight > media.videoWidth);

  // The zoomed picture's corner is kept as a share of the stage's size, so it survives a resize.
  const stage = $("stage");
  let [zoom, left, top] = [1, 0, 0];
  function place(x, y) {
    [left, top] = [x, y].map((share) => Math.min(Math.max(share, 1 - zoom), 0));
    media.style.transform = `translate(${100 * left}%, ${100 * top}%) scale(${zoom})`;
  }
  function zoomAtPointer(event) {
    event.preventDefault();
    const box = stage.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height];
    const before = zoom;
    zoom = Math.min(Math.max(zoom * Math.exp(-event.deltaY / 400), 1), MAX_ZOOM);
    place(x - ((x - left) * zoom) / before, y - ((y - top) * zoom) / before);
  }
  stage.addEventListener("wheel", zoomAtPointer, { passive: false });
  stage.onpointermove = ({ buttons, movementX, movementY }) => {
    if (buttons) place(left + movementX / stage.clientWidth, top + movementY / stage.clientHeight);
  };
}
