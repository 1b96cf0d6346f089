"""Writes beams as FITS files. These modules need astropy, so they are imported only when they are used."""
