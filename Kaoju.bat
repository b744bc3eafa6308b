@echo off
rem Double-click on Windows. It installs uv, Python and Kaoju's libraries if they are missing, and opens the workbench.
setlocal
set "UV_UNMANAGED_INSTALL=%~dp0.uv\bin"
set "PATH=%PATH%;%UV_UNMANAGED_INSTALL%"
set PYTHONUTF8=1

if not exist "%~dp0pyproject.toml" (
    echo Extract the whole zip file first, and start Kaoju.bat in the folder that this makes.
    goto failed
)
where /q uv || powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
where /q uv || (
    echo uv could not be installed. Check the network, and try again.
    goto failed
)

rem Projects are kept apart from the program, so that a newer one can replace it.
if not exist "%USERPROFILE%\Kaoju-projects" mkdir "%USERPROFILE%\Kaoju-projects"
cd /d "%USERPROFILE%\Kaoju-projects" || goto failed
rem The libraries that read scans are not built for every computer.
uv sync --project "%~dp0." --no-dev --inexact --extra ocr || echo Going on without reading scans.
uv run --project "%~dp0." --no-dev kaoju open && exit /b 0

:failed
pause
exit /b 1
