"""Small bar charts as SVG, readable on a light or a dark page."""

WIDTH, LABEL_WIDTH, BAR_WIDTH, ROW = 620, 100, 440, 24


def bar_chart(panels, shown):
    """`panels` maps a title to each system's value; the first system is ours."""
    shapes, y = [], 0
    for title, values in panels.items():
        y += ROW + 8
        shapes.append(f'<text x="12" y="{y - 6}" font-weight="600">{title}</text>')
        for place, (system, value) in enumerate(values.items()):
            width = max(BAR_WIDTH * value / max(values.values()), 2)
            colour = "#b6bcc6" if place else "#2f6fde"
            shapes += [
                f'<text x="12" y="{y + 14}">{system}</text>',
                f'<rect x="{LABEL_WIDTH}" y="{y}" width="{width:.0f}" height="{ROW - 6}" '
                f'rx="3" fill="{colour}"/>',
                f'<text x="{LABEL_WIDTH + width + 6:.0f}" y="{y + 14}">{shown(value)}</text>',
            ]
            y += ROW
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 8}" '
    head += 'font-family="sans-serif" '
    head += 'font-size="13" fill="#1c2230"><rect width="100%" height="100%" rx="8" fill="#fff"/>'
    return "\n".join([head, *shapes, "</svg>\n"])
