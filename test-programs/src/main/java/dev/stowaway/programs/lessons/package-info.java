/** The bundled lessons. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.programs.lessons;

import org.apiguardian.api.API;
