// Lists what would make the open page hard to read.
(() => {
    const faults = [];
    const channels = colour => colour.match(/[\d.]+/g).slice(0, 3).map(Number);
    const linear = c => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
    const luminance = colour => {
        const [r, g, b] = channels(colour).map(linear);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b;
    };
    const paper = luminance(getComputedStyle(document.body).backgroundColor);
    const contrast = colour => {
        const pair = [luminance(colour) + 0.05, paper + 0.05];
        return Math.max(...pair) / Math.min(...pair);
    };
    if ((paper < 0.5) !== matchMedia("screen and (prefers-color-scheme: dark)").matches) {
        faults.push("the page has the wrong colour");
    }
    if (document.documentElement.scrollWidth > innerWidth) {
        faults.push("the page is wider than the window");
    }
    for (const each of document.querySelectorAll("h1, h2, h3, p, a, dt, dd, th, td, pre, text")) {
        const style = getComputedStyle(each);
        if (contrast(each.tagName === "text" ? style.fill : style.color) < 4.5) {
            faults.push(`too faint: ${each.textContent}`);
        }
    }
    const shared = (a, b) => Math.min(Math.min(a.right, b.right) - Math.max(a.left, b.left),
                                      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
    for (const svg of document.querySelectorAll("svg")) {
        const frame = svg.getBoundingClientRect();
        const texts = [...svg.querySelectorAll("text")];
        const boxes = texts.map(text => text.getBoundingClientRect());
        boxes.forEach((box, i) => {
            if (box.left < frame.left - 1 || box.right > frame.right + 1 ||
                box.top < frame.top - 1 || box.bottom > frame.bottom + 1) {
                faults.push(`${svg.id}: cut off: ${texts[i].textContent}`);
            }
            for (let k = 0; k < i; k++) {
                if (shared(box, boxes[k]) > 2) {
                    faults.push(`${svg.id}: ${texts[i].textContent} overlaps ${texts[k].textContent}`);
                }
            }
        });
    }
    return faults;
})()
