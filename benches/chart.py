"""The headline figures as an SVG: each contender's CPU per call as a multiple of nginx's, on a logarithmic axis."""

import math

from headline import Costs

COLOURS = {"nginx": "#8b949e", "shopmcp": "#1f5fd1", "FastMCP": "#d9822b"}
LEFT, PER_DECADE, ROW = 140, 170, 22


def draw(costs: Costs) -> str:
    shapes = ['<text x="12" y="24" font-weight="bold">CPU per call, as a multiple of nginx (logarithmic)</text>']
    y = 44
    for size, contenders in costs.items():
        shapes.append(f'<text x="12" y="{y + 14}" font-weight="bold">{size}</text>')
        for name, cost in contenders.items():
            ratio = cost / contenders["nginx"]
            width = max(4, round(PER_DECADE * math.log10(ratio * 2)))
            shapes += [
                f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{name}</text>',
                f'<rect x="{LEFT}" y="{y + 2}" width="{width}" height="{ROW - 6}" rx="2" fill="{COLOURS[name]}"/>',
                f'<text x="{LEFT + width + 6}" y="{y + 14}">{ratio:.{0 if ratio >= 20 else 1}f}x</text>',
            ]
            y += ROW
        y += ROW // 2
    root = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 {y}" width="680" font-family="sans-serif"'
    background = f'<rect width="680" height="{y}" rx="6" fill="#fff"/>'
    return "\n".join([f'{root} font-size="13" fill="#1b1f24">', background, *shapes, "</svg>", ""])
