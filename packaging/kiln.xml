<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-kiln-project">
    <comment>Kiln project</comment>
    <sub-class-of type="application/json"/>
    <icon name="kiln"/>
    <glob pattern="*.kiln"/>
  </mime-type>
</mime-info>
