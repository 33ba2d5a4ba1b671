// The button that pauses and plays every GIF on a page. They start paused for a reader who has
// asked for less motion.
//
// A GIF cannot be paused, so a paused one is hidden behind a canvas that holds one of its frames.
// For a long film that is the frame that it had reached, worked out from when it started.
(() => {
  const FILMS = 'img[src^="data:image/gif"]';
  const button = document.getElementById("pause");
  const startTimes = new WeakMap(); // of the long films that are playing, in ms
  const visibility = new IntersectionObserver(startFilmsInSight);
  let starts = 0;
  let paused = matchMedia("(prefers-reduced-motion: reduce)").matches;

  /** Browsers differ on when a GIF starts, and give no way to ask. A new address starts it now. */
  function startFilmsInSight(changes) {
    for (const { target: film, isIntersecting } of changes) {
      if (!isIntersecting || startTimes.has(film)) continue;
      starts += 1;
      film.src = film.src.replace(/;.*?base64/, `;start=${starts};base64`);
      startTimes.set(film, performance.now());
    }
  }

  /** Whether it matters which frame a film stops on. Any will do for an object's short loop. */
  function isTimed(film) {
    return film.matches(".figure") && "ImageDecoder" in window;
  }

  /** Draws the frame that a film had reached or, if it has not been seen, its last. */
  async function drawReachedFrame(film, context) {
    const wasSeen = startTimes.has(film);
    const microseconds = 1000 * (performance.now() - startTimes.get(film));
    const response = await fetch(film.src);
    const decoder = new ImageDecoder({ data: await response.arrayBuffer(), type: "image/gif" });
    await Promise.all([decoder.tracks.ready, decoder.completed]);
    const { frameCount } = decoder.tracks.selectedTrack;
    const { image: first } = await decoder.decode({ frameIndex: 0 });
    const frameIndex = wasSeen
      ? Math.floor(microseconds / first.duration) % frameCount
      : frameCount - 1;
    const { image: reached } = await decoder.decode({ frameIndex });
    context.drawImage(reached, 0, 0);
    for (const resource of [first, reached, decoder]) resource.close();
  }

  function pause(film) {
    const still = document.createElement("canvas");
    still.className = `held ${film.className}`;
    still.width = film.naturalWidth;
    still.height = film.naturalHeight;
    if (film.alt) {
      still.role = "img";
      still.ariaLabel = film.alt;
    } else {
      still.ariaHidden = true;
    }
    film.after(still);
    film.hidden = true;
    if (isTimed(film)) drawReachedFrame(film, still.getContext("2d"));
    else still.getContext("2d").drawImage(film, 0, 0);
    startTimes.delete(film);
  }

  /** Plays or pauses one film, to match the button. */
  function update(film) {
    button.hidden = false;
    if (film.nextElementSibling?.matches("canvas.held")) film.nextElementSibling.remove();
    film.hidden = false;
    if (!film.complete) return; // its "load" event will bring it back here
    if (paused) pause(film);
    else if (isTimed(film)) visibility.observe(film);
  }

  function updateAll() {
    button.textContent = paused ? "Play the films" : "Pause the films";
    for (const film of document.querySelectorAll(FILMS)) update(film);
  }

  function onLoad({ target }) {
    if (target.matches?.(FILMS)) update(target);
  }

  document.addEventListener("load", onLoad, { capture: true }); // it does not bubble
  button.addEventListener("click", () => {
    paused = !paused;
    updateAll();
  });
  updateAll();
})();
