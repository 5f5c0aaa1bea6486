// The page is complete without this, which adds tabs, a filter, colours and ties between lines.
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// The groups have the classes c, s, k and n.
const tokens = new RegExp([
    /(\/\*.*?\*\/|\/\/.*)/, /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+')/,
    /(#\s*\w+|\b(?:for|while|do|if|else|switch|case|return|break|continue|goto|const|static|extern|struct|void|char|short|int|long|float|double|unsigned|restrict|sizeof|__\w+)\b)/,
    /(\b\d[\w.]*)/].map(pattern => pattern.source).join("|"), "g");

function colourText(node) {
    const parts = document.createDocumentFragment();
    let done = 0;
    for (const match of node.data.matchAll(tokens)) {
        const className = "cskn"[match.slice(1).findIndex(Boolean)];
        parts.append(node.data.slice(done, match.index), make("span", {className, textContent: match[0]}));
        done = match.index + match[0].length;
    }
    parts.append(node.data.slice(done));
    node.replaceWith(parts);
}

// Only code that comes into view is coloured, since a page may hold megabytes of it.
const watcher = new IntersectionObserver(entries => {
    for (const {target} of entries.filter(entry => entry.isIntersecting)) {
        watcher.unobserve(target);
        for (const holder of all(".line > code, pre > code, pre > code > span", target.closest(".listing, .kernel")))
            [...holder.childNodes].filter(node => node.nodeType === Node.TEXT_NODE).forEach(colourText);
    }
});
all(".listing, pre").forEach(code => watcher.observe(code));

// A choice of language holds for every region that has it.
function choose(language, sections) {
    for (const section of sections.filter(s => s.querySelector(`.pane[data-language="${language}"]`))) {
        all(".pane", section).forEach(pane => pane.hidden = pane.dataset.language !== language);
        all(".tabs button", section).forEach(b => b.setAttribute("aria-pressed", b.value === language));
    }
}

const sections = all(".kernels");
for (const section of sections) {
    const tabs = make("div", {className: "tabs"});
    for (const pane of all(".pane", section))
        tabs.append(make("button", {textContent: pane.firstChild.textContent, value: pane.dataset.language}));
    tabs.onclick = ({target}) => {
        const top = tabs.getBoundingClientRect().top;
        choose(target.value, sections);
        scrollBy(0, tabs.getBoundingClientRect().top - top);
    };
    section.prepend(tabs);
}
["opencl", "c", "cuda"].forEach(language => choose(language, sections));

// Pointing at a line marks its counterparts, and a click in the source scrolls to them.
function counterparts(target) {
    const line = target.closest("[data-line]");
    return line ? all(`[data-line="${line.dataset.line}"]`, line.closest(".region")) : [];
}

let marked = [];
document.addEventListener("mouseover", ({target}) => {
    marked.forEach(line => line.classList.remove("marked"));
    marked = counterparts(target);
    marked.forEach(line => line.classList.add("marked"));
});
document.addEventListener("click", ({target}) => {
    const link = target.closest("a[href^='#region']");
    if (link)
        document.querySelector(link.hash).open = true;
    const line = target.closest(".line") && counterparts(target).find(l => l.closest(".pane:not([hidden])"));
    if (line) {
        line.closest(".kernel").open = true;
        line.closest("pre").scrollTop = line.offsetTop - 60;
    }
});
all(".region").filter(region => "#" + region.id === location.hash).forEach(region => region.open = true);

const rows = all(".list tbody tr");
if (rows.length > 12) {
    const filter = make("input", {type: "search", placeholder: "Filter by function or file", ariaLabel: "Filter"});
    filter.oninput = () => rows.forEach(row => {
        row.hidden = !row.firstChild.textContent.toLowerCase().includes(filter.value.toLowerCase());
        document.querySelector(row.querySelector("a").hash).hidden = row.hidden;
    });
    document.querySelector(".list").before(filter);
}
