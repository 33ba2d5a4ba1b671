// A GIF cannot be paused, so a paused one is swapped for a canvas that holds one of its frames.
{
  const FILMS = 'img[src^="data:image/gif"]', button = document.getElementById("pause");
  // Browsers differ on when a GIF starts, and give no way to ask. A new address starts it now.
  const started = new WeakMap();
  let starts = 0;
  const sight = new IntersectionObserver((changes) => changes.forEach(({ target: film, isIntersecting }) => {
    if (!isIntersecting || started.has(film)) return;
    film.src = film.src.replace(/;.*?base64/, `;start=${++starts};base64`);
    started.set(film, performance.now());
  }));
  let paused = matchMedia("(prefers-reduced-motion: reduce)").matches;

  /** The frame that a film had reached or, if it has not been seen, its last. */
  async function drawReached(film, pen) {
    const elapsed = started.has(film) ? 1000 * (performance.now() - started.get(film)) : Infinity; // microseconds
    const decoder = new ImageDecoder({ data: await (await fetch(film.src)).arrayBuffer(), type: "image/gif" });
    await Promise.all([decoder.tracks.ready, decoder.completed]);
    const frame = async (frameIndex) => (await decoder.decode({ frameIndex })).image;
    const frames = decoder.tracks.selectedTrack.frameCount, first = await frame(0);
    const reached = await frame(elapsed < Infinity ? Math.floor(elapsed / first.duration) % frames : frames - 1);
    pen.drawImage(reached, 0, 0);
    for (const held of [first, reached, decoder]) held.close();
  }

  function show(film) {
    button.hidden = false;
    if (film.nextElementSibling?.matches("canvas.held")) film.nextElementSibling.remove();
    film.hidden = false;
    if (!film.complete) return;
    const isLong = film.matches(".figure") && window.ImageDecoder; // any frame does for a find's short loop
    if (!paused) return isLong && sight.observe(film);
    const still = Object.assign(document.createElement("canvas"), {
      className: `held ${film.className}`, width: film.naturalWidth, height: film.naturalHeight,
      ...(film.alt ? { role: "img", ariaLabel: film.alt } : { ariaHidden: true }),
    });
    film.after(still);
    film.hidden = true;
    if (isLong) drawReached(film, still.getContext("2d"));
    else still.getContext("2d").drawImage(film, 0, 0);
    started.delete(film);
  }

  function showAll() {
    button.textContent = paused ? "Play the films" : "Pause the films";
    document.querySelectorAll(FILMS).forEach(show);
  }

  document.addEventListener("load", ({ target }) => target.matches?.(FILMS) && show(target), true);
  button.addEventListener("click", () => { paused = !paused; showAll(); });
  showAll();
}
