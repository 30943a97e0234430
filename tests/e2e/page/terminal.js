// What the terminal says of a profile, for the page to be compared with.
"use strict";
const { execFileSync } = require("node:child_process");

function cyclometer(...words) {
  return execFileSync("cyclometer", words, { encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });
}

// The largest rows come first.
function report(profile, ...options) {
  return JSON.parse(cyclometer("report", profile, "--format", "json", ...options));
}

function explain(profile, ...options) {
  return JSON.parse(cyclometer("explain", profile, "--format", "json", ...options));
}

// A cell's figure. A blank or a dot is 0, and "<1" is as near as can be told.
function figure(text) {
  return /^<[\d.]+%?$/.test(text) ? 0 : Number(text.replace(/[,%·+]|^\.$/g, "").replace("−", "-"));
}

// The instructions of a function's listings.
function annotate(profile, name, ...options) {
  const listing = cyclometer("annotate", profile, "--function", name, "--events", "cycles", "--threshold", "0",
    ...options);
  const rows = [...listing.matchAll(/^ *([\d,]+|<1|\.)(?: +<?[\d.]+%)?[^\w\n]+([0-9a-f]+) {2}(\S.*)$/gm)];
  return rows.map(([, cycles, address, text]) => ({ address, cycles: figure(cycles), text }));
}

module.exports = { annotate, explain, figure, report };
