@echo off
setlocal DisableDelayedExpansion
if not exist "%~dp0app\python.exe" goto zipped
title labkit
echo Starting labkit ...
"%~dp0app\python.exe" -I -m labkit start %*
set status=%errorlevel%
if not "%status%"=="0" pause
exit /b %status%

:zipped
rem Only ASCII may stand above chcp: until then, cmd reads this file in the system's code page.
chcp 65001 >nul
echo Unzip first: right-click the zip, choose Extract All, and double-click Start.bat in the new folder.
echo 请先解压：右键单击压缩包，选择“全部解压缩”，再双击新文件夹里的 Start.bat
pause
exit /b 1
