// The look of a PDF report. pdf.py appends the body to this file.
#let cover = json(bytes(sys.inputs.cover))
#let chinese = cover.lang == "zh"
#let ink = rgb("#1f3a5f")
#let faint = luma(110)
#let han = regex("[\p{Han}\u{3000}-\u{303f}\u{ff00}-\u{ffef}]+")
// Chinese text takes its quotation marks and dashes from the Chinese font.
#let serif = if chinese { (name: "Libertinus Serif", covers: "latin-in-cjk") } else { "Libertinus Serif" }

#set document(title: cover.title, author: cover.author)
#set page(paper: "a4", margin: (x: 2.1cm, top: 2.1cm, bottom: 1.9cm))
#set text(
  font: (serif, cover.font, "DejaVu Sans"),
  size: if chinese { 10pt } else { 10.5pt },
  lang: cover.lang,
  region: if chinese { "cn" },
)
#set par(justify: true, leading: if chinese { 0.8em } else { 0.58em }, spacing: 1.05em)
#set smartquote(enabled: not chinese)
#show math.equation: set text(font: ("New Computer Modern Math", cover.font))
#show link: set text(fill: ink)

// The Chinese font has one weight, so an outline makes its bold.
#let heavy(body) = {
  show han: it => context text(stroke: 0.028em + text.fill, it)
  body
}
#show strong: heavy
#show heading: it => block(above: 1.25em, below: 0.75em, sticky: true, heavy(it.body))
#show heading: set text(fill: ink, size: 10.5pt, hyphenate: false)
#show heading: set par(justify: false)
#show heading.where(level: 1): set text(size: 14.5pt)
#show heading.where(level: 2): set text(size: 12pt)

#show raw: set text(font: ("DejaVu Sans Mono", cover.font), size: 8pt)
#show raw.where(block: true): set par(justify: false, leading: 0.55em)
#show raw.where(block: true): block.with(width: 100%, fill: luma(246), inset: 8pt, radius: 2pt)
#show quote.where(block: true): it => block(inset: (left: 10pt, y: 3pt), stroke: (left: 1.5pt + luma(200)), it.body)
#let horizontalrule = line(length: 100%, stroke: 0.4pt + faint)

// A short block stays on one page. A long one must break, or its end would fall off the page.
#let whole(body, ..look) = layout(room => block(
  width: 100%, breakable: measure(body, width: room.width).height > 9cm, ..look, body,
))
#let part-question(body) = block(above: 1.1em, below: 0.8em, sticky: true, whole(
  body, inset: (x: 10pt, y: 7pt), fill: ink.lighten(93%), stroke: (left: 2pt + ink),
))
#let unending(run) = run.text.clusters().join(sym.zws)
#let part-answer(body) = block(width: 100%, inset: (x: 10pt), below: 1.2em, {
  show regex("[!-~]{70,}"): unending
  body
})
#let part-lead(body) = block(sticky: true, body)
#let part-cover(body) = [#metadata(body) <comment>]
#let part-label(body) = block(text(fill: faint, style: "italic", body))
#let part-output(body) = block(spacing: 0.3em, stroke: (left: 1pt + luma(200)), {
  show raw: it => block(inset: (x: 8pt, y: 2pt), {
    show regex("[!-~]{60,}"): unending
    it.text
  })
  body
})
#let part-abreast(body) = grid(
  columns: (1fr, 1fr), gutter: 1.2em, align: top, ..body.children.filter(it => it.func() == figure),
)
#let red = rgb("#9a1b1b")
#let part-feedback(body) = whole(inset: (x: 10pt, y: 7pt), stroke: 0.6pt + red, radius: 2pt, {
  set text(fill: red, size: 0.92em)
  set par(spacing: 0.8em)
  body
})

// A formula wider than the page shrinks to fit, and an endless line of code breaks.
#show math.equation.where(block: true): it => context {
  let width = measure(it).width
  if width <= 16cm { it } else { align(center, scale(16cm / width * 100%, reflow: true, box(width: width, it))) }
}
#show raw: it => {
  show regex("[!-~]{60,}"): unending
  it
}

// Captions carry their own numbers, the same in every format.
#set figure(numbering: none, gap: 0.55em)
#show figure: set block(above: 1.05em, below: 1.05em)
#show figure.caption: it => block(above: 0pt, below: 0pt, inset: (x: 0.4em), sticky: it.position == top, {
  set text(size: 8.5pt)
  set par(justify: false, leading: 0.52em)
  box(align(left, it.body))
})
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.where(kind: table): it => block(breakable: true, above: 1.35em, below: 1.05em, layout(room => {
  set block(breakable: measure(it, width: room.width).height > 5cm)
  it
}))
#set table(inset: (x: 4pt, y: 3pt), stroke: (_, y) => (bottom: 0.3pt + luma(190)), fill: (_, y) => if y == 0 { ink.lighten(93%) })
#set table.hline(stroke: 0.5pt + ink)
#show table: it => block(above: 0pt, below: 0pt, stroke: (y: 0.9pt + ink), {
  set text(size: 8.5pt, hyphenate: false)
  show regex("[!-~]{20}"): run => run + sym.zws
  set par(justify: false, leading: 0.55em)
  it
})
#show table.cell: set align(horizon)
#show table.cell.where(y: 0): strong

// What the school adds takes its room from the gaps, so that the cover stays one page.
#let crowded = cover.logo != none or cover.school != "" or cover.fields.len() > 8
#let gap = if crowded { 0.55cm } else { 1.25cm }
#let field-gap = if cover.fields.len() > 11 { 7pt } else if crowded { 11pt } else { 14pt }
#page(margin: (x: 3cm, top: if crowded { 1.9cm } else { 3.4cm }, bottom: 1.8cm), {
  set par(justify: false)
  if cover.boxes == () { v(3cm) }
  if cover.logo != none { align(center, image(cover.logo.file, width: cover.logo.pixels * 0.75pt)) }
  if cover.school != "" { align(center, heavy(text(size: 18pt, fill: ink, cover.school))) }
  align(center, heavy({
    text(size: 32pt, weight: "bold", fill: ink, tracking: if chinese { 0.35em } else { 0pt }, cover.heading)
    v(-6pt)
    line(length: 100%, stroke: 1.2pt + ink)
    v(4pt)
    text(size: 17pt, fill: ink, cover.title)
  }))
  v(gap)
  align(center, text(size: 12pt, grid(
    columns: (auto, 9cm), align: (left + bottom, center + bottom), inset: (x: 6pt, top: field-gap, bottom: 5pt),
    stroke: (x, _) => if x == 1 { (bottom: 0.5pt + faint) },
    ..cover.fields.map(((label, value)) => (strong(label), value)).flatten(),
  )))
  if cover.boxes != () {
    v(gap)
    let (mark, total, comment, signature, date) = cover.boxes.join().map(((label, value)) => (strong(label), value))
    let (label, typed) = comment
    let words = context query(<comment>).map(it => it.value).at(0, default: typed)
    let room = box(height: if crowded { 2.8cm } else { 4.2cm })
    grid(
      columns: (auto, 1fr, auto, 1fr), inset: (x: 7pt, y: 11pt), stroke: 0.6pt + ink, align: horizon,
      ..mark, ..total,
      grid.cell(colspan: 4, align: top, stack(dir: ltr, room, block(width: 100%, label + parbreak() + words))),
      ..signature, ..date,
    )
  }
})

#set page(
  header: text(size: 8.5pt, fill: faint, cover.title + h(1fr) + cover.author),
  footer: context align(center, text(size: 9pt, fill: faint, counter(page).display("1 / 1", both: true))),
  numbering: "1",
)
#counter(page).update(1)
// Short contents, in two columns above the first section.
#show outline.entry.where(level: 1): strong
#context {
  let entries = query(heading.where(level: 1).or(heading.where(level: 2)))
  if entries.len() > 2 {
    let half = calc.ceil(entries.len() / 2)
    let column(part) = outline(
      title: none, indent: 1em, target: part.map(it => selector(it.location())).reduce(selector.or),
    )
    heading(outlined: false, bookmarked: false, level: 3, cover.contents)
    set text(size: 9pt)
    grid(columns: (1fr, 1fr), gutter: 2em, ..entries.chunks(half).map(column))
  }
}
