"""Images side by side, under column titles."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

_HEADER = 22


def image_grid(titles: Sequence[str], rows: Sequence[Sequence[Image.Image]], tile: int = 192) -> Image.Image:
    grid = Image.new("L", (tile * len(titles), _HEADER + tile * len(rows)))
    draw = ImageDraw.Draw(grid)
    for column, title in enumerate(titles):
        draw.text(((column + 0.5) * tile, _HEADER / 2), title, fill=255, anchor="mm", font_size=13)
    for row, images in enumerate(rows):
        for column, image in enumerate(images):
            grid.paste(image.resize((tile - 2, tile - 2)), (column * tile + 1, _HEADER + row * tile + 1))
    return grid
