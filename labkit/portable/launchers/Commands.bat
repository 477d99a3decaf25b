@echo off
setlocal DisableDelayedExpansion
if not exist "%~dp0app\python.exe" goto zipped
rem A command prompt in which `labkit` works. It opens outside the folder of the program.
title labkit
set "PATH=%~dp0app;%PATH%"
"%~dp0app\python.exe" -I -m labkit --help
cd /d "%USERPROFILE%"
cmd /k
exit /b

:zipped
chcp 65001 >nul
echo Unzip first: right-click the zip, choose Extract All, and open the new folder.
echo 请先解压：右键单击压缩包，选择“全部解压缩”，再双击新文件夹里的 Commands.bat
pause
exit /b 1
